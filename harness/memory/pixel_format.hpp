#pragma once

// Image formats, and the conversion between a channel's stored code and the value that kernels and fills see.

#include <cstdint>
#include <string_view>

#include "memory/words.hpp"

namespace clgate::memory {

enum class Encoding { unsigned_integer, signed_integer, unorm, snorm, srgb, half, single };

/// One channel of a pixel. A code is what it stores, as a number; that of a float is its bits.
struct Channel {
  /// Of the codes of integers and normalized values.
  std::int64_t least() const;
  std::int64_t most() const;

  /// The two codes of a signed normalized -1 are one here.
  std::int64_t load(ConstBytes pixel) const;
  void store(std::int64_t code, Bytes pixel) const;

  /// What a kernel reads from the code, and whether `seen` is as near to that as the specification asks.
  double value_of(std::int64_t code) const;
  bool may_read(std::int64_t code, double seen) const;

  /// Whether the specification lets a kernel store this code when it writes the value.
  bool may_store(double value, std::int64_t code) const;

  Encoding encoding;
  std::size_t offset;     ///< in the pixel, in bytes
  std::size_t size;       ///< in bytes
  std::size_t component;  ///< 0 for red, up to 3 for alpha
};

struct PixelFormat {
  cl_uint channels() const { return static_cast<cl_uint>(order.size()); }
  cl_uint channel_size() const;
  std::size_t size() const { return order.size() * channel_size(); }

  Channel channel(std::size_t index) const;
  bool is_srgb() const { return channel(0).encoding == Encoding::srgb; }

  const char* name;
  cl_image_format format;
  std::string_view order;  ///< of the channels in memory, such as "bgra"
};
inline constexpr PixelFormat kRgba8{"Rgba8", {CL_RGBA, CL_UNSIGNED_INT8}, "rgba"};

}  // namespace clgate::memory
