#include "memory/image.hpp"

#include <algorithm>

#include "memory/buffer.hpp"
#include "memory/routes.hpp"
#include "os/pages.hpp"

namespace clgate::memory {
namespace {

void require_format(cl_mem_object_type type, const cl_image_format& wanted) {
  require(session().capabilities().images, "the device has no images");
  std::vector<cl::ImageFormat> formats;
  session().context().getSupportedImageFormats(CL_MEM_READ_WRITE, type, &formats);
  const auto is_wanted = [&](const cl_image_format& one) {
    return one.image_channel_order == wanted.image_channel_order &&
           one.image_channel_data_type == wanted.image_channel_data_type;
  };
  require(std::ranges::any_of(formats, is_wanted), "the device lacks the image format");
}

}  // namespace

Image::Image(const ImageShape& form, const PixelFormat& format, Placement placement, bool unused)
    : Object(Storage::image, form.size, format.size()), type_(form.type), format_(format) {
  require_format(type_, format.format);
  std::shared_ptr<os::Pages> pages;
  if (takes_host_data(placement)) {
    host_layout = padded(shape);
    pages = std::make_shared<os::Pages>(host_layout.extent(in_bytes(shape)));
    expect(whole(), next_pattern());
    copy_expected(whole(), pages->bytes(), host_layout);
  }
  const cl_image_desc description{type_,
                                  shape[0],
                                  shape[1],
                                  type_ == CL_MEM_OBJECT_IMAGE3D ? shape[2] : 0,
                                  type_ == CL_MEM_OBJECT_IMAGE2D_ARRAY ? shape[2] : 0,
                                  host_layout.row_pitch,
                                  host_layout.slice_pitch};
  cl_int status = CL_SUCCESS;

  object_ = clCreateImage(session().context()(), CL_MEM_READ_WRITE | flags_of(placement), &format.format, &description,
                          pages ? pages->bytes().data() : nullptr, &status);

  if (status != CL_SUCCESS) throw cl::Error(status, "clCreateImage");
  if (placement == Placement::use_host) {
    host = pages->bytes();
    keep_until_destroyed(*this, pages);
  }
  if (!pages && !unused) write_by(Command::write_image, *this, whole());
}

Part Image::partner_for(const Region& region) const {
  const auto [width, height, depth] = region.size;
  const ImageShape around{"", type_, {width + 2, height + 1, shape[2] > 1 ? depth + 1 : 1}};
  return {std::make_shared<Image>(around, format_, Placement::device, true), {{2, 1, 0}, region.size}};
}

Launch Image::kernel(const char* name, const Region& region, const cl::Buffer& bytes) const {
  const auto word = [](std::size_t value) { return static_cast<cl_uint>(value); };
  Launch launch = launch_of("image", name, volume(region.size), cl::Memory(*this), bytes, word(region.origin[0]),
                            word(region.origin[1]), word(region.size[0]), word(volume(region.size)), format_.channels,
                            format_.channel_size);
  launch.owned = bytes;
  return launch;
}

Launch Image::pattern_kernel(const Region& region, Pattern pattern) const {
  return kernel("write_pixels", region, Buffer(Placement::copy_host, volume(in_bytes(region.size)), {pattern}));
}

Launch Image::copy_kernel(const Region& region, const cl::Buffer& target) const {
  return kernel("read_pixels", region, target);
}

// A colour is four words, whatever the format.
std::vector<std::byte> Image::fill_pattern(ConstBytes unit) const {
  std::vector<std::byte> color(sizeof(cl_uint4));
  copy_box(unit, {}, color, Layout{.row_pitch = sizeof(cl_uint)}, {format_.channel_size, format_.channels, 1});
  return color;
}

}  // namespace clgate::memory
