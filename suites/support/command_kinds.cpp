#include "support/command_kinds.hpp"

#include "support/memory_use.hpp"

namespace clgate::suites {
namespace {

using Triple = std::array<std::size_t, 3>;

constexpr Triple kOrigin{0, 0, 0};
constexpr std::size_t kRowBytes = 1_KiB;
constexpr std::size_t kRowPixels = kRowBytes / 4;

}  // namespace

bool can_block(CommandKind kind) {
  return kind <= CommandKind::map || (kind >= CommandKind::read_image && kind <= CommandKind::map_image);
}

SampleCommand::SampleCommand(CommandKind kind, Placement placement, std::size_t size, cl::CommandQueue on)
    : kind_(kind),
      queue_(std::move(on)),
      host_(size, std::byte{1}),
      buffers_{create_buffer(session(), placement, size, {}), create_buffer(session(), placement, size, {})} {
  if (kind < CommandKind::read_image) return;
  require(session().capabilities().images, "the device has no images");
  const cl::ImageFormat format(CL_RGBA, CL_UNSIGNED_INT8);
  const auto make_image = [&] {
    return cl::Image2D(session().context(), CL_MEM_READ_WRITE, format, kRowPixels, size / kRowBytes);
  };
  images_ = {make_image(), make_image()};
}

SampleCommand::~SampleCommand() { clFinish(queue_()); }

void SampleCommand::enqueue(cl_bool blocking, cl::Event* event) {
  const auto& [buffer, other] = buffers_;
  const std::size_t size = buffer.size;
  const Triple rows{kRowBytes, size / kRowBytes, 1};
  switch (kind_) {
    case CommandKind::read: queue_.enqueueReadBuffer(buffer, blocking, 0, size, host_.data(), nullptr, event); break;
    case CommandKind::write: queue_.enqueueWriteBuffer(buffer, blocking, 0, size, host_.data(), nullptr, event); break;
    case CommandKind::read_rect:
      queue_.enqueueReadBufferRect(buffer, blocking, kOrigin, kOrigin, rows, kRowBytes, size, kRowBytes, size,
                                   host_.data(), nullptr, event);
      break;
    case CommandKind::write_rect:
      queue_.enqueueWriteBufferRect(buffer, blocking, kOrigin, kOrigin, rows, kRowBytes, size, kRowBytes, size,
                                    host_.data(), nullptr, event);
      break;
    case CommandKind::map: {
      Mapping view(queue_, buffer, CL_MAP_READ, buffer.whole(), blocking, nullptr, event);
      queue_.finish();  // the pointer is of no use, even to an unmap, until the map is complete
      view.unmap();
      break;
    }
    case CommandKind::unmap: Mapping(queue_, buffer, CL_MAP_WRITE, buffer.whole()).unmap(nullptr, event); break;
    case CommandKind::copy: queue_.enqueueCopyBuffer(other, buffer, 0, 0, size, nullptr, event); break;
    case CommandKind::copy_rect:
      queue_.enqueueCopyBufferRect(other, buffer, kOrigin, kOrigin, rows, kRowBytes, size, kRowBytes, size, nullptr,
                                   event);
      break;
    case CommandKind::fill: queue_.enqueueFillBuffer(buffer, cl_uint{1}, 0, size, nullptr, event); break;
    case CommandKind::kernel: page_marker(session(), buffer, size).enqueue(queue_, nullptr, event); break;
    case CommandKind::migrate: queue_.enqueueMigrateMemObjects({buffer, other}, 0, nullptr, event); break;
    default: enqueue_on_image(blocking, event);
  }
}

void SampleCommand::enqueue_on_image(cl_bool blocking, cl::Event* event) {
  const cl::Image2D& image = images_.front();
  const Buffer& buffer = buffers_.front();
  const Triple pixels{kRowPixels, buffer.size / kRowBytes, 1};
  switch (kind_) {
    case CommandKind::read_image:
      queue_.enqueueReadImage(image, blocking, kOrigin, pixels, 0, 0, host_.data(), nullptr, event);
      break;
    case CommandKind::write_image:
      queue_.enqueueWriteImage(image, blocking, kOrigin, pixels, 0, 0, host_.data(), nullptr, event);
      break;
    case CommandKind::map_image: {
      std::size_t pitch = 0;
      void* const mapped =
          queue_.enqueueMapImage(image, blocking, CL_MAP_READ, kOrigin, pixels, &pitch, nullptr, nullptr, event);
      queue_.finish();
      queue_.enqueueUnmapMemObject(image, mapped);
      break;
    }
    case CommandKind::copy_image:
      queue_.enqueueCopyImage(images_.back(), image, kOrigin, kOrigin, pixels, nullptr, event);
      break;
    case CommandKind::fill_image: queue_.enqueueFillImage(image, cl_uint4{{1}}, kOrigin, pixels, nullptr, event); break;
    case CommandKind::image_to_buffer:
      queue_.enqueueCopyImageToBuffer(image, buffer, kOrigin, pixels, 0, nullptr, event);
      break;
    default: queue_.enqueueCopyBufferToImage(buffer, image, 0, kOrigin, pixels, nullptr, event);
  }
}

std::vector<cl::Memory> SampleCommand::objects() const {
  std::vector<cl::Memory> all(buffers_.begin(), buffers_.end());
  all.insert(all.end(), images_.begin(), images_.end());
  return all;
}

}  // namespace clgate::suites
