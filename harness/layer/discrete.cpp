#include "layer/discrete.hpp"

#include <algorithm>

#include "layer/effects.hpp"
#include "layer/objects.hpp"

namespace clgate::layer {
namespace {

constexpr cl_mem_flags kHostCannotRead = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kHostCannotWrite = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;

bool overlaps_write_map(const Intercepted& c) {
  const size_t begin = c.buffer.origin + c.offset;
  return std::ranges::any_of(live_mappings(), [&](const Mapping& m) {
    const size_t other = m.buffer.origin + m.offset;
    return m.buffer.root == c.buffer.root && (m.flags & kWritingMap) != 0 && begin < other + m.size &&
           other < begin + c.size;
  });
}

// Reads the first `size` bytes of the command's range. With nothing to move it reads one byte to nowhere: a marker
// would do, but on an out-of-order queue it waits for unrelated commands.
cl_int download(Intercepted& c, size_t size) {
  static char nowhere = 0;
  void* target = size == 0 ? &nowhere : c.host;
  size = std::max<size_t>(size, 1);
  if ((c.buffer.flags & kHostCannotRead) == 0) {
    return driver->clEnqueueReadBuffer(c.queue, c.buffer.handle, c.blocking, c.offset, size, target, LAYER_EVENTS(c));
  }
  // The host may not read this buffer, but it may read a copy.
  cl_mem copy = driver->clCreateBuffer(context_of(c), CL_MEM_READ_WRITE, size, nullptr, nullptr);
  cl_event copied = nullptr;
  cl_int status = driver->clEnqueueCopyBuffer(c.queue, c.buffer.handle, copy, c.offset, 0, size, c.wait_count(),
                                              c.wait_list(), &copied);
  if (status == CL_SUCCESS) {
    status = driver->clEnqueueReadBuffer(c.queue, copy, c.blocking, 0, size, target, 1, &copied, &c.event);
    driver->clReleaseEvent(copied);
  }
  driver->clReleaseMemObject(copy);
  return status;
}

size_t bytes_to_move(const Intercepted& c) { return c.size - std::min(c.withheld, c.size); }

}  // namespace

cl_int validate_map(const Intercepted& c) {
  if (c.size == 0 || c.offset > c.buffer.size || c.size > c.buffer.size - c.offset) return CL_INVALID_VALUE;
  if ((c.flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) != 0 && c.flags != CL_MAP_WRITE_INVALIDATE_REGION) {
    return CL_INVALID_VALUE;
  }
  if ((c.flags & CL_MAP_READ) != 0 && (c.buffer.flags & kHostCannotRead) != 0) return CL_INVALID_OPERATION;
  if ((c.flags & kWritingMap) != 0 && ((c.buffer.flags & kHostCannotWrite) != 0 || overlaps_write_map(c))) {
    return CL_INVALID_OPERATION;
  }
  return CL_SUCCESS;
}

cl_int map_by_reading(Intercepted& c) {
  return download(c, (c.flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0 ? 0 : bytes_to_move(c));
}

cl_int unmap_by_writing(Intercepted& c) {
  const size_t size = (c.flags & kWritingMap) != 0 ? bytes_to_move(c) : 0;
  if (size == 0) return download(c, 0);
  return driver->clEnqueueWriteBuffer(c.queue, c.buffer.handle, CL_FALSE, c.offset, size, c.host, LAYER_EVENTS(c));
}

cl_mem_flags swap_use_and_copy(cl_mem_flags flags) { return flags ^ (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR); }

void answer_as_discrete(Intercepted& c) {
  if (c.param == CL_MEM_HOST_PTR) answer(c, c.buffer.host);
  if (c.param == CL_MEM_FLAGS && c.buffer.host != nullptr) {
    amend<cl_mem_flags>(c, [](cl_mem_flags flags) { return (flags & ~kPlacement) | CL_MEM_USE_HOST_PTR; });
  }
  if (c.param == CL_MEM_MAP_COUNT) {
    const auto is_ours = [&](const Mapping& m) { return m.buffer.handle == c.buffer.handle; };
    answer(c, static_cast<cl_uint>(std::ranges::count_if(live_mappings(), is_ours)));
  }
}

}  // namespace clgate::layer
