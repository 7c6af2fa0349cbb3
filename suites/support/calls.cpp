#include "support/calls.hpp"

#include <algorithm>

namespace clgate::suites {

void submit(Sync sync, const Enqueue& enqueue) {
  cl::Event event;
  enqueue({.blocking = sync == Sync::blocking || sync == Sync::blocking_event,
           .event = sync == Sync::event || sync == Sync::blocking_event ? &event : nullptr});
  if (sync == Sync::event) event.wait();
  if (sync == Sync::finish) queue().finish();
}

void drain(const cl::CommandQueue& queue) noexcept {
  cl_event marker = nullptr;
  if (clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &marker) == CL_SUCCESS) {
    clWaitForEvents(1, &marker);
    clReleaseEvent(marker);
  }
  clFinish(queue());
}

void enqueue_fill(const Call& call, const cl::Buffer& buffer, Range range, ConstBytes pattern) {
  // It outlives the call, so that a driver which reads it late finds zeros and not freed memory.
  alignas(128) thread_local std::array<std::byte, 256> lent;
  std::ranges::copy(pattern, lent.begin());
  call.make("clEnqueueFillBuffer", clEnqueueFillBuffer, buffer(), lent.data(), pattern.size(), range.offset,
            range.size);
  lent.fill(std::byte{0});
}

}  // namespace clgate::suites
