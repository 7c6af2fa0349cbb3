#include "device/buffer.hpp"

#include <memory>
#include <utility>

#include "os/pages.hpp"

namespace clgate::device {

cl_mem_flags flags_of(Placement placement) {
  constexpr std::array<cl_mem_flags, kPlacements.size()> kFlags{0, CL_MEM_ALLOC_HOST_PTR, CL_MEM_USE_HOST_PTR,
                                                                CL_MEM_COPY_HOST_PTR,
                                                                CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR};
  return kFlags.at(static_cast<std::size_t>(placement));
}

bool takes_host_data(Placement placement) {
  return (flags_of(placement) & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
}

Buffer create_buffer(const Session& session, Placement placement, std::size_t size, Pattern initial,
                     cl_mem_flags access) {
  const cl_mem_flags flags = access | flags_of(placement);
  if (!takes_host_data(placement)) return {{session.context(), flags, size}, size};

  auto pages = std::make_unique<os::Pages>(size);
  const Bytes host = pages->bytes();
  initial.write(host);
  Buffer buffer{{session.context(), flags, size, host.data()}, size};
  if (placement == Placement::use_host) {
    buffer.host = host;
    buffer.setDestructorCallback([](cl_mem, void* owned) { delete static_cast<os::Pages*>(owned); }, pages.release());
  }
  return buffer;
}

Mapping::Mapping(const cl::CommandQueue& queue, const cl::Buffer& buffer, cl_map_flags flags, Range range,
                 cl_bool blocking, const Events* wait, cl::Event* event)
    : queue_(queue),
      buffer_(buffer),
      bytes_(static_cast<std::byte*>(
                 queue.enqueueMapBuffer(buffer, blocking, flags, range.offset, range.size, wait, event)),
             range.size) {}

Mapping::Mapping(Mapping&& other) noexcept
    : queue_(std::move(other.queue_)), buffer_(std::move(other.buffer_)), bytes_(std::exchange(other.bytes_, {})) {}

Mapping::~Mapping() {
  // A destructor cannot report an error. A check that is about unmapping calls unmap().
  if (bytes_.data() != nullptr) clEnqueueUnmapMemObject(queue_(), buffer_(), bytes_.data(), 0, nullptr, nullptr);
}

void Mapping::unmap(const Events* wait, cl::Event* event) {
  queue_.enqueueUnmapMemObject(buffer_, std::exchange(bytes_, {}).data(), wait, event);
}

Mapping pinned_memory(const Session& session, std::size_t size) {
  return {
      session.queue(), create_buffer(session, Placement::alloc_host, size, {}), CL_MAP_READ | CL_MAP_WRITE, {0, size}};
}

}  // namespace clgate::device
