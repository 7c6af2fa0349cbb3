#pragma once

#include "memory/buffer.hpp"
#include "memory/pixel_format.hpp"

namespace clgate::memory {

struct ImageShape {
  const char* name;
  ObjectKind kind;
  Triple size;  ///< in pixels; the third is the depth, or the length of an array of either kind
};

struct ImageOptions {
  Placement placement = Placement::device;
  cl_mem_flags access = CL_MEM_READ_WRITE;
  bool unused = false;  ///< as for a buffer
};

/// Its kernels and its fills take only formats of unsigned integers, which no conversion may change.
class Image : public cl::Memory, public Object {
 public:
  /// It holds a new pattern, from padded host memory if the placement takes any. Skips the check if the device cannot
  /// make it.
  Image(const ImageShape& form, const PixelFormat& pixels, const ImageOptions& options = {});

  /// An image over a buffer of at least size_under() bytes, with which it shares the expected bytes.
  Image(const Buffer& under, const ImageShape& form, const PixelFormat& pixels);

  /// The rows of a 2D image over a buffer are padded.
  static std::size_t size_under(const ImageShape& form, const PixelFormat& pixels);

  Operand at(const Triple& origin) const override { return {get(), nullptr, {origin[0], origin[1], origin[2]}, kind}; }
  Part partner_for(const Region& region) const override;
  Launch pattern_kernel(const Region& region, Pattern pattern) const override;
  Launch copy_kernel(const Region& region, const cl::Buffer& target) const override;
  Launch touch_kernel() const override;
  std::vector<std::byte> fill_pattern(ConstBytes unit) const override;

  PixelFormat format;

 private:
  Launch kernel(const char* name, std::size_t items, const Region& region, const auto&... arguments) const;
};

/// An image of any kind. One that needs a buffer gets it, with the placement, and keeps it.
std::shared_ptr<Image> make_image(const ImageShape& shape, const PixelFormat& format, const ImageOptions& options = {});

/// Skips the check unless the device has the format, and allows the size.
void require_image(const ImageShape& shape, const PixelFormat& format);

/// The bare call. Throws cl::Error.
cl_mem create_image(const ImageShape& shape, const PixelFormat& format, cl_mem_flags flags, void* host,
                    const Layout& pitches = {}, cl_mem under = nullptr);

/// The options with which a program that takes images is built.
std::string image_language();

}  // namespace clgate::memory
