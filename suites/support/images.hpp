#pragma once

// An image beside the pixels that it must hold, and every way to write and read a region of it.

#include <array>
#include <vector>

#include "support/box.hpp"
#include "support/calls.hpp"

namespace clgate::suites {

struct ImageShape {
  const char* name;
  cl_mem_object_type type;
  Triple size;  ///< in pixels; the third is the depth, or the length of an array
};

/// Only unsigned integer channels, which no conversion may change.
struct PixelFormat {
  std::size_t size() const { return channels * channel_size; }

  const char* name;
  cl_image_format format;
  std::size_t channels;
  std::size_t channel_size;
};

/// In pixels.
struct Region {
  Triple origin;
  Triple size;
};

/// A padded route gives the host's pitches, and the other passes 0. A kernel takes only 2D images.
enum class ImageWriter { write, write_padded, fill, copy, from_buffer, map, map_invalidate, kernel };
constexpr auto names_of(ImageWriter) {
  return std::array{"Write", "PaddedWrite", "Fill", "Copy", "FromBuffer", "Map", "MapInvalidate", "Kernel"};
}

enum class ImageReader { read, read_padded, copy, to_buffer, map, kernel };
constexpr auto names_of(ImageReader) { return std::array{"Read", "PaddedRead", "Copy", "ToBuffer", "Map", "Kernel"}; }

/// The bindings have a class for each type of image, and their common base cannot be copied.
struct AnyImage : cl::Image {
  AnyImage() = default;
  explicit AnyImage(const cl::Image& image) : cl::Image(image) {}
};

class TrackedImage {
 public:
  /// It holds a new pattern, from padded host memory if the placement takes any. Skips if the device cannot make it.
  TrackedImage(const ImageShape& shape, const PixelFormat& format, Placement placement);

  Region whole() const { return {{}, shape_.size}; }

  /// Gives the region new pixels.
  void write(ImageWriter writer, const Region& region, Sync sync);

  /// Whether the reader finds the expected pixels. Offsets in a failure count the region's bytes, row after row.
  testing::AssertionResult shows(ImageReader reader, const Region& region, Sync sync) const;

  /// Whether a map gives the place in the user's memory, and its pitches.
  testing::AssertionResult maps_user_memory(const Region& region) const;

 private:
  using Pixels = std::vector<std::byte>;

  struct View {
    Bytes bytes;
    Layout layout;
  };

  bool has_slices() const { return shape_.type != CL_MEM_OBJECT_IMAGE2D; }
  Triple in_bytes(Triple pixels) const;
  Layout padded(const Triple& size) const;
  Layout place_of(const Region& region) const;
  Pixels expected_in(const Region& region) const;
  AnyImage create(const Triple& size, cl_mem_flags flags, const Layout& host_layout = {}, void* host = nullptr) const;
  View map(const Region& region, cl_map_flags flags, Sync sync) const;
  void unmap(const View& view, Sync sync) const;
  void run_kernel(const char* name, const cl::Buffer& words, const Region& region, Sync sync) const;

  void write_from_host(const cl::Image& image, const Region& region, const Pixels& pixels, const Layout& layout,
                       Sync sync) const;
  void write_pixels(ImageWriter writer, const Region& region, const Pixels& pixels, Sync sync) const;
  Pixels read_to_host(const cl::Image& image, const Region& region, const Layout& layout, Sync sync) const;
  Pixels read_pixels(ImageReader reader, const Region& region, Sync sync) const;

  ImageShape shape_;
  PixelFormat format_;
  Pixels expected_;
  Bytes users_;
  AnyImage image_;
};

}  // namespace clgate::suites
