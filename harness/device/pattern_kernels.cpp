#include "device/pattern_kernels.hpp"

namespace clgate::device {
namespace {

Launch over_range(Session& session, const char* name, const cl::Buffer& buffer, Range range, const auto&... arguments) {
  return {session.kernel_with("pattern", name, buffer, cl_ulong{range.offset}, cl_ulong{range.end()}, arguments...),
          (range.end() + kPatternBlock - 1) / kPatternBlock - range.offset / kPatternBlock};
}

}  // namespace

Launch pattern_writer(Session& session, const cl::Buffer& buffer, Range range, Pattern pattern) {
  return over_range(session, "write_pattern", buffer, range, pattern.stream, pattern.mask());
}

Launch range_copier(Session& session, const cl::Buffer& source, const cl::Buffer& target, Range range) {
  return over_range(session, "copy_range", source, range, target);
}

bool kernel_sees(Session& session, const cl::Buffer& buffer, Range range, Pattern pattern) {
  // The count starts at 1, so that a read which brings nothing, or zeros, is not taken for a match.
  cl_uint count = 1;
  const cl::Buffer counter(session.context(), CL_MEM_COPY_HOST_PTR, sizeof count, &count);
  over_range(session, "check_pattern", buffer, range, pattern.stream, pattern.mask(), counter).enqueue(session.queue());
  count = 0;
  session.queue().enqueueReadBuffer(counter, CL_TRUE, 0, sizeof count, &count);
  return count == 1;
}

void probe(const Session& session) {
  std::array<std::byte, 256> data{};
  const cl::Buffer buffer(session.context(), CL_MEM_READ_WRITE, data.size());
  session.queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, data.size(), data.data());
  session.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, data.size(), data.data());
  session.queue().finish();
}

bool responds(const Session& session) {
  try {
    probe(session);
    return true;
  } catch (const cl::Error&) {
    return false;
  }
}

}  // namespace clgate::device
