#include "memory/image.hpp"

#include <algorithm>

#include "memory/routes.hpp"
#include "os/pages.hpp"

namespace clgate::memory {
namespace {

void require_format(ObjectKind kind, const cl_image_format& wanted, cl_mem_flags access) {
  std::vector<cl::ImageFormat> formats;
  session().context().getSupportedImageFormats(access, row_of(kind).type, &formats);
  const auto is_wanted = [&](const cl_image_format& one) {
    return one.image_channel_order == wanted.image_channel_order &&
           one.image_channel_data_type == wanted.image_channel_data_type;
  };
  require(std::ranges::any_of(formats, is_wanted), "the device lacks the image format");
}

std::size_t row_pitch_under(const ImageShape& shape, const PixelFormat& format) {
  if (!row_of(shape.kind).has_rows) return 0;
  require_kind(shape.kind);
  const std::size_t alignment = session().capabilities().image_pitch_alignment;
  return (shape.size[0] / alignment + 1) * alignment * format.size();
}

/// What kernels/image.cl needs to know of the type.
const char* type_options(ObjectKind kind) {
  switch (row_of(kind).type) {
    case CL_MEM_OBJECT_IMAGE1D: return "-DIMAGE=image1d_t -DAXES=x";
    case CL_MEM_OBJECT_IMAGE1D_BUFFER: return "-DIMAGE=image1d_buffer_t -DAXES=x -DNO_SAMPLER";
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return "-DIMAGE=image1d_array_t -DAXES=xz";
    case CL_MEM_OBJECT_IMAGE2D_ARRAY: return "-DIMAGE=image2d_array_t -DAXES=xyzw";
    case CL_MEM_OBJECT_IMAGE3D: return "-DIMAGE=image3d_t -DAXES=xyzw -DIS_3D";
    default: return "-DIMAGE=image2d_t -DAXES=xy";
  }
}

cl_uint4 words_of(const Triple& triple) {
  return {{static_cast<cl_uint>(triple[0]), static_cast<cl_uint>(triple[1]), static_cast<cl_uint>(triple[2]), 0}};
}

}  // namespace

void require_image(const ImageShape& shape, const PixelFormat& format) {
  require_format(shape.kind, format.format, CL_MEM_READ_WRITE);
  const auto limits =
      shape.kind == ObjectKind::image_3d
          ? std::array{CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH}
          : std::array{CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE};
  for (std::size_t axis = 0; axis < limits.size(); ++axis) {
    require(shape.size.at(axis) <= device::query<std::size_t>(session().device(), limits.at(axis)),
            "the device allows no image of that size");
  }
}

cl_mem create_image(const ImageShape& shape, const PixelFormat& format, cl_mem_flags flags, void* host,
                    const Layout& pitches, cl_mem under) {
  const model::ObjectKindInfo info = row_of(shape.kind);
  const bool is_3d = shape.kind == ObjectKind::image_3d;
  cl_image_desc description{info.type,
                            shape.size[0],
                            info.has_rows ? shape.size[1] : 0,
                            is_3d ? shape.size[2] : 0,
                            info.has_slices && !is_3d ? shape.size[2] : 0,
                            pitches.row_pitch,
                            pitches.slice_pitch};
  description.buffer = under;
  cl_int status = CL_SUCCESS;
  cl_mem image = clCreateImage(session().context()(), flags, &format.format, &description, host, &status);
  succeed("clCreateImage", status);
  return image;
}

std::string image_language() { return works_around(sequence::kImagesInOpenClC12) ? "" : kOpenClC12; }

Image::Image(const ImageShape& form, const PixelFormat& pixels, const ImageOptions& options)
    : Object(form.kind, form.size, pixels.size()), format(pixels) {
  require_format(kind, format.format, options.access);
  std::shared_ptr<os::Pages> pages;
  if (takes_host_data(options.placement)) {
    host_layout = padded(shape);
    pages = std::make_shared<os::Pages>(host_layout.extent(in_bytes(shape)));
    expect(whole(), next_pattern());
    copy_expected(whole(), pages->bytes(), host_layout);
  }

  object_ = create_image(form, format, options.access | flags_of(options.placement),
                         pages ? pages->bytes().data() : nullptr, host_layout);

  if (options.placement == Placement::use_host) {
    host = pages->bytes();
    keep_until_destroyed(*this, pages);
  }
  if (!pages && !options.unused) write_by(Command::write_image, *this, whole());
}

Image::Image(const Buffer& under, const ImageShape& form, const PixelFormat& pixels) : Object(under), format(pixels) {
  if (under.kind == ObjectKind::sub_buffer) meet({sequence::kImageOverSubBuffer});
  const std::size_t row_pitch = row_pitch_under(form, format);
  view_as(form.kind, form.size, format.size(), row_pitch);
  require_format(kind, format.format, CL_MEM_READ_WRITE);
  parent = under();
  host_layout = {.row_pitch = row_pitch};

  object_ = create_image(form, format, CL_MEM_READ_WRITE, nullptr, host_layout, under());
}

std::size_t Image::size_under(const ImageShape& form, const PixelFormat& pixels) {
  return Layout{.row_pitch = row_pitch_under(form, pixels)}.extent({form.size[0] * pixels.size(), form.size[1], 1});
}

std::shared_ptr<Image> make_image(const ImageShape& shape, const PixelFormat& format, const ImageOptions& options) {
  if (!row_of(shape.kind).has_parent) return std::make_shared<Image>(shape, format, options);
  const Buffer under(options.placement, Image::size_under(shape, format), {.unused = options.unused});
  return {new Image(under, shape, format), [under](const Image* image) { delete image; }};
}

Part Image::partner_for(const Region& region) const {
  const auto [width, height, depth] = region.size;
  const std::size_t row = row_of(kind).has_rows ? 1 : 0;
  const ImageShape around{"", kind, {width + 2, height + row, shape[2] > 1 ? depth + 1 : 1}};
  return {make_image(around, format, {.unused = true}), {{2, row, 0}, region.size}};
}

Launch Image::kernel(const char* name, std::size_t items, const Region& region, const auto&... arguments) const {
  require(kind != ObjectKind::image_3d || session().capabilities().has_extension("cl_khr_3d_image_writes") ||
              std::string_view(name) == "read_pixels",
          "the device cannot write to 3D images in a kernel");
  const std::string options = fmt::format("{} {}", image_language(), type_options(kind));
  return launch_of(session().kernel("image", name, options), items, cl::Memory(*this), words_of(region.origin),
                   words_of(region.size), arguments...);
}

Launch Image::pattern_kernel(const Region& region, Pattern pattern) const {
  const Buffer bytes(Placement::copy_host, volume(in_bytes(region.size)), {pattern});
  Launch launch = kernel("write_pixels", volume(region.size), region, bytes, format.channels(), format.channel_size());
  launch.owned = bytes;
  return launch;
}

Launch Image::copy_kernel(const Region& region, const cl::Buffer& target) const {
  return kernel("read_pixels", volume(region.size), region, target, format.channels(), format.channel_size());
}

Launch Image::touch_kernel() const {
  const std::size_t step = 4_KiB / element_size;
  return kernel("mark_pixels", (volume(shape) + step - 1) / step, whole(), static_cast<cl_uint>(step));
}

// A colour is four words, whatever the format.
std::vector<std::byte> Image::fill_pattern(ConstBytes unit) const {
  std::vector<std::byte> color(sizeof(cl_uint4));
  copy_box(unit, {}, color, Layout{.row_pitch = sizeof(cl_uint)}, {format.channel_size(), format.channels(), 1});
  return color;
}

}  // namespace clgate::memory
