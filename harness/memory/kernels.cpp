#include "memory/kernels.hpp"

#include <algorithm>

namespace clgate::memory {
namespace {

Launch over_range(const char* name, const cl::Buffer& buffer, Range range, const auto&... arguments) {
  const std::size_t blocks = (range.end() + kPatternBlock - 1) / kPatternBlock - range.offset / kPatternBlock;
  return launch_of("pattern", name, blocks, buffer, cl_ulong{range.offset}, cl_ulong{range.end()}, arguments...);
}

}  // namespace

std::array<std::size_t, 2> Launch::work_sizes(const cl::CommandQueue& on) const {
  const auto allowed = [&] {
    return kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(on.getInfo<CL_QUEUE_DEVICE>());
  };
  const std::size_t size = group != 0 ? group : std::min<std::size_t>(64, allowed());
  return {(items + size - 1) / size * size, size};
}

void Launch::enqueue(const cl::CommandQueue& on, const Events* wait, cl::Event* event) const {
  const auto [global, local] = work_sizes(on);
  on.enqueueNDRangeKernel(kernel, cl::NullRange, global, local, wait, event);
}

Launch pattern_writer(const cl::Buffer& buffer, Range range, Pattern pattern) {
  return over_range("write_pattern", buffer, range, pattern.stream, pattern.mask());
}

Launch range_copier(const cl::Buffer& source, const cl::Buffer& target, Range range) {
  return over_range("copy_range", source, range, target);
}

Launch page_marker(const cl::Buffer& buffer, std::size_t size, cl_uint mark) {
  return launch_of("access", "mark_pages", size / 4_KiB, buffer, static_cast<cl_uint>(size / 4_KiB), mark);
}

Assertion kernel_sees(const cl::Buffer& buffer, Range range, Pattern pattern) {
  // The count starts at 1, so that a read which brings nothing, or zeros, is not taken for a match.
  cl_uint count = 1;
  const cl::Buffer counter(session().context(), CL_MEM_COPY_HOST_PTR, sizeof count, &count);
  over_range("check_pattern", buffer, range, pattern.stream, pattern.mask(), counter).enqueue();
  count = 0;
  queue().enqueueReadBuffer(counter, CL_TRUE, 0, sizeof count, &count);
  if (count == 1) return {};
  const cl_uint expected = 1;
  const Assertion counted = holds(std::as_bytes(std::span(&count, 1)), std::as_bytes(std::span(&expected, 1)));
  return {"data did not arrive", "a kernel does not see what was written", counted.failure.recorded_step};
}

}  // namespace clgate::memory
