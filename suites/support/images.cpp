#include "support/images.hpp"

#include <algorithm>

#include "os/pages.hpp"
#include "support/host_block.hpp"
#include "support/scratch.hpp"

namespace clgate::suites {
namespace {

/// Where a copy has the pixels in its buffer, or in its other image.
constexpr std::size_t kBufferOffset = 48;

Region in_other_image(const Region& region) { return {{2, 1, 0}, region.size}; }

Triple size_around(const Region& region) {
  return {region.origin[0] + region.size[0], region.origin[1] + region.size[1], region.size[2] + 1};
}

std::size_t volume(const Triple& size) { return size[0] * size[1] * size[2]; }

/// Kernels and fills see each pixel as four words.
std::vector<cl_uint> widen(ConstBytes pixels, const PixelFormat& format) {
  std::vector<cl_uint> words(pixels.size() / format.size() * 4);
  copy_box(pixels, {{}, format.channel_size, format.size()}, std::as_writable_bytes(std::span(words)), {{}, 4, 16},
           {format.channel_size, format.channels, words.size() / 4});
  return words;
}

std::vector<std::byte> narrow(ConstBytes words, const PixelFormat& format) {
  std::vector<std::byte> pixels(words.size() / 16 * format.size());
  copy_box(words, {{}, 4, 16}, pixels, {}, {format.channel_size, format.channels, words.size() / 16});
  return pixels;
}

cl::Buffer buffer_of(Bytes bytes) { return {session().context(), CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data()}; }

void require_support(const ImageShape& shape, const PixelFormat& format) {
  require(session().capabilities().images, "the device has no images");
  std::vector<cl::ImageFormat> formats;
  session().context().getSupportedImageFormats(CL_MEM_READ_WRITE, shape.type, &formats);
  require(std::ranges::any_of(formats,
                              [&](const cl_image_format& one) {
                                return one.image_channel_order == format.format.image_channel_order &&
                                       one.image_channel_data_type == format.format.image_channel_data_type;
                              }),
          "the device lacks the image format");
}

}  // namespace

TrackedImage::TrackedImage(const ImageShape& shape, const PixelFormat& format, Placement placement)
    : shape_(shape), format_(format), expected_(volume(in_bytes(shape.size))) {
  require_support(shape, format);
  next_pattern().write(expected_);
  if (!takes_host_data(placement)) {
    image_ = create(shape.size, flags_of(placement));
    write_from_host(image_, whole(), expected_, {}, Sync::blocking);
    return;
  }
  const Layout layout = padded(shape.size);
  const auto pages = std::make_shared<os::Pages>(layout.extent(in_bytes(shape.size)));
  copy_box(expected_, {}, pages->bytes(), layout, in_bytes(shape.size));
  image_ = create(shape.size, flags_of(placement), layout, pages->bytes().data());
  if (placement == Placement::use_host) {
    users_ = pages->bytes();
    keep_until_destroyed(image_, pages);
  }
}

Triple TrackedImage::in_bytes(Triple pixels) const {
  pixels[0] *= format_.size();
  return pixels;
}

Layout TrackedImage::padded(const Triple& size) const {
  const std::size_t row_pitch = (size[0] + 3) * format_.size();
  return {{}, row_pitch, has_slices() ? row_pitch * (size[1] + 2) : 0};
}

Layout TrackedImage::place_of(const Region& region) const {
  const std::size_t row_pitch = in_bytes(shape_.size)[0];
  return {in_bytes(region.origin), row_pitch, row_pitch * shape_.size[1]};
}

TrackedImage::Pixels TrackedImage::expected_in(const Region& region) const {
  Pixels pixels(volume(in_bytes(region.size)));
  copy_box(expected_, place_of(region), pixels, {}, in_bytes(region.size));
  return pixels;
}

AnyImage TrackedImage::create(const Triple& size, cl_mem_flags flags, const Layout& host_layout, void* host) const {
  const cl::Context& context = session().context();
  const cl::ImageFormat format(format_.format.image_channel_order, format_.format.image_channel_data_type);
  const auto [width, height, depth] = size;
  const auto [origin, row_pitch, slice_pitch] = host_layout;
  flags |= CL_MEM_READ_WRITE;
  if (!has_slices()) return AnyImage(cl::Image2D(context, flags, format, width, height, row_pitch, host));
  if (shape_.type == CL_MEM_OBJECT_IMAGE3D) {
    return AnyImage(cl::Image3D(context, flags, format, width, height, depth, row_pitch, slice_pitch, host));
  }
  return AnyImage(cl::Image2DArray(context, flags, format, depth, width, height, row_pitch, slice_pitch, host));
}

TrackedImage::View TrackedImage::map(const Region& region, cl_map_flags flags, Sync sync) const {
  Layout layout;
  void* start = nullptr;
  submit(sync, [&](const Call& call) {
    start = queue().enqueueMapImage(image_, call.blocking, flags, region.origin, region.size, &layout.row_pitch,
                                    &layout.slice_pitch, nullptr, call.event);
  });
  const Triple box = in_bytes(region.size);
  const View view{{static_cast<std::byte*>(start), layout.offset_of_row(box, box[1] - 1, box[2] - 1) + box[0]}, layout};
  if (layout.row_pitch < box[0] || (has_slices() && layout.slice_pitch < layout.row_pitch * box[1])) {
    unmap(view, Sync::finish);
    fail("wrong pitch", fmt::format("a map gave pitches of {} and {} for {} rows of {} bytes", layout.row_pitch,
                                    layout.slice_pitch, box[1], box[0]));
  }
  return view;
}

void TrackedImage::unmap(const View& view, Sync sync) const {
  submit(sync,
         [&](const Call& call) { queue().enqueueUnmapMemObject(image_, view.bytes.data(), nullptr, call.event); });
}

void TrackedImage::run_kernel(const char* name, const cl::Buffer& words, const Region& region, Sync sync) const {
  const auto word = [](std::size_t value) { return static_cast<cl_uint>(value); };
  const cl::Kernel kernel =
      session().kernel_with("image", name, image_, words, word(region.origin[0]), word(region.origin[1]),
                            word(region.size[0]), word(volume(region.size)));
  submit(sync, [&](const Call& call) { launch(queue(), kernel, volume(region.size), nullptr, call.event); });
}

void TrackedImage::write_from_host(const cl::Image& image, const Region& region, const Pixels& pixels,
                                   const Layout& layout, Sync sync) const {
  HostBlock source(layout.extent(in_bytes(region.size)), {.misalignment = format_.size()});
  copy_box(pixels, {}, source.bytes(), layout, in_bytes(region.size));
  submit(sync, [&](const Call& call) {
    queue().enqueueWriteImage(image, call.blocking, region.origin, region.size, layout.row_pitch, layout.slice_pitch,
                              source.lend_to(queue()), nullptr, call.event);
  });
  source.reuse();
}

void TrackedImage::write_pixels(ImageWriter writer, const Region& region, const Pixels& pixels, Sync sync) const {
  switch (writer) {
    case ImageWriter::write: return write_from_host(image_, region, pixels, {}, sync);
    case ImageWriter::write_padded: return write_from_host(image_, region, pixels, padded(region.size), sync);
    case ImageWriter::fill: {
      const std::vector<cl_uint> color = widen(ConstBytes(pixels).first(format_.size()), format_);
      return submit(sync, [&](const Call& call) {
        call.make("clEnqueueFillImage", clEnqueueFillImage, image_(), color.data(), region.origin.data(),
                  region.size.data());
      });
    }
    case ImageWriter::copy: {
      const Region there = in_other_image(region);
      const AnyImage other = create(size_around(there), 0);
      write_from_host(other, there, pixels, {}, Sync::blocking);
      return submit(sync, [&](const Call& call) {
        queue().enqueueCopyImage(other, image_, there.origin, region.origin, region.size, nullptr, call.event);
      });
    }
    case ImageWriter::from_buffer: {
      Pixels shifted(kBufferOffset + pixels.size());
      std::ranges::copy(pixels, shifted.begin() + kBufferOffset);
      return submit(sync, [&](const Call& call) {
        queue().enqueueCopyBufferToImage(buffer_of(shifted), image_, kBufferOffset, region.origin, region.size, nullptr,
                                         call.event);
      });
    }
    case ImageWriter::map:
    case ImageWriter::map_invalidate: {
      const View view = map(region, writer == ImageWriter::map ? CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION, sync);
      copy_box(pixels, {}, view.bytes, view.layout, in_bytes(region.size));
      return unmap(view, sync);
    }
    case ImageWriter::kernel: {
      std::vector<cl_uint> words = widen(pixels, format_);
      return run_kernel("write_pixels", buffer_of(std::as_writable_bytes(std::span(words))), region, sync);
    }
  }
}

void TrackedImage::write(ImageWriter writer, const Region& region, Sync sync) {
  Pixels pixels(volume(in_bytes(region.size)));
  next_pattern().write(pixels);
  if (writer == ImageWriter::fill) tile(pixels, Pixels(pixels.data(), pixels.data() + format_.size()));
  copy_box(pixels, {}, expected_, place_of(region), in_bytes(region.size));
  write_pixels(writer, region, pixels, sync);
}

TrackedImage::Pixels TrackedImage::read_to_host(const cl::Image& image, const Region& region, const Layout& layout,
                                                Sync sync) const {
  const Triple box = in_bytes(region.size);
  HostBlock target(layout.extent(box), {.misalignment = format_.size()});
  submit(sync, [&](const Call& call) {
    queue().enqueueReadImage(image, call.blocking, region.origin, region.size, layout.row_pitch, layout.slice_pitch,
                             target.lend_to(queue()), nullptr, call.event);
  });
  Pixels pixels(volume(box));
  copy_box(target.bytes(), layout, pixels, {}, box);
  copy_box(Pixels(pixels.size()), {}, target.bytes(), layout, box);
  if (std::ranges::any_of(target.bytes(), [](std::byte value) { return value != std::byte{0}; })) {
    fail("host bytes beyond the range changed", "a read wrote to the padding between the host's rows or slices");
  }
  insist(target.guards_hold(), "a read");
  return pixels;
}

TrackedImage::Pixels TrackedImage::read_pixels(ImageReader reader, const Region& region, Sync sync) const {
  Pixels pixels(volume(in_bytes(region.size)));
  switch (reader) {
    case ImageReader::read: return read_to_host(image_, region, {}, sync);
    case ImageReader::read_padded: return read_to_host(image_, region, padded(region.size), sync);
    case ImageReader::copy: {
      const Region there = in_other_image(region);
      const AnyImage other = create(size_around(there), 0);
      submit(sync, [&](const Call& call) {
        queue().enqueueCopyImage(image_, other, region.origin, there.origin, region.size, nullptr, call.event);
      });
      return read_to_host(other, there, {}, Sync::blocking);
    }
    case ImageReader::to_buffer: {
      const Buffer buffer = make_buffer(Placement::copy_host, kBufferOffset + pixels.size());
      submit(sync, [&](const Call& call) {
        queue().enqueueCopyImageToBuffer(image_, buffer, region.origin, region.size, kBufferOffset, nullptr,
                                         call.event);
      });
      return read_back(buffer, {kBufferOffset, pixels.size()});
    }
    case ImageReader::map: {
      const View view = map(region, CL_MAP_READ, sync);
      copy_box(view.bytes, view.layout, pixels, {}, in_bytes(region.size));
      unmap(view, sync);
      break;
    }
    case ImageReader::kernel: {
      const Buffer words = make_buffer(Placement::copy_host, volume(region.size) * 16);
      run_kernel("read_pixels", words, region, sync);
      return narrow(read_back(words, words.whole()), format_);
    }
  }
  return pixels;
}

testing::AssertionResult TrackedImage::shows(ImageReader reader, const Region& region, Sync sync) const {
  return holds(read_pixels(reader, region, sync), expected_in(region));
}

testing::AssertionResult TrackedImage::maps_user_memory(const Region& region) const {
  Layout users = padded(shape_.size);
  users.origin = in_bytes(region.origin);
  const View view = map(region, CL_MAP_READ, Sync::blocking);
  Pixels pixels(volume(in_bytes(region.size)));
  copy_box(users_, users, pixels, {}, in_bytes(region.size));
  unmap(view, Sync::blocking);
  if (view.bytes.data() != &users_[users.offset_of_row(in_bytes(shape_.size), 0, 0)] ||
      view.layout.row_pitch != users.row_pitch) {
    return violation("another pointer", "the map did not return the region's place in host_ptr, with its pitch");
  }
  return holds(pixels, expected_in(region));
}

}  // namespace clgate::suites
