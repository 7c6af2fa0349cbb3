#pragma once

#include "memory/object.hpp"

namespace clgate::memory {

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
  cl_uint channels;
  cl_uint channel_size;
};
inline constexpr PixelFormat kRgba8{"Rgba8", {CL_RGBA, CL_UNSIGNED_INT8}, 4, 1};

/// Kernels take only 2D images.
class Image : public cl::Memory, public Object {
 public:
  /// It holds a new pattern, from padded host memory if the placement takes any, and else unless it is to be `unused`.
  /// Skips the check if the device cannot make it.
  Image(const ImageShape& form, const PixelFormat& format, Placement placement, bool unused = false);

  Operand at(const Triple& origin) const override { return {.object = get(), .at = {origin[0], origin[1], origin[2]}}; }
  Part partner_for(const Region& region) const override;
  Launch pattern_kernel(const Region& region, Pattern pattern) const override;
  Launch copy_kernel(const Region& region, const cl::Buffer& target) const override;
  std::vector<std::byte> fill_pattern(ConstBytes unit) const override;

 private:
  Launch kernel(const char* name, const Region& region, const cl::Buffer& bytes) const;

  cl_mem_object_type type_;
  PixelFormat format_;
};

}  // namespace clgate::memory
