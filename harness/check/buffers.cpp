#include "check/buffers.hpp"

#include "check/context.hpp"
#include "device/pattern_kernels.hpp"

namespace clgate::check {

using device::Buffer;
using device::Pattern;
using device::Placement;
using device::Range;

Buffer make_buffer(Placement placement, std::size_t size, Pattern contents) {
  require_memory(size, size, size);
  Buffer buffer = create_buffer(session(), placement, size, contents);
  if (!takes_host_data(placement)) pattern_writer(session(), buffer, buffer.whole(), contents).enqueue(queue());
  return buffer;
}

Buffer make_buffer(Placement placement, std::size_t size) { return make_buffer(placement, size, next_pattern()); }

Pattern write_by_kernel(const cl::Buffer& buffer, Range range) {
  const Pattern pattern = next_pattern();
  pattern_writer(session(), buffer, range, pattern).enqueue(queue());
  return pattern;
}

Pattern write_by_kernel(const Buffer& buffer) { return write_by_kernel(buffer, buffer.whole()); }

device::Mapping map(const Buffer& buffer, cl_map_flags flags) { return {queue(), buffer, flags, buffer.whole()}; }

std::vector<std::byte> read_back(const cl::Buffer& buffer, Range range) {
  std::vector<std::byte> bytes(range.size);
  queue().enqueueReadBuffer(buffer, CL_TRUE, range.offset, range.size, bytes.data());
  queue().finish();  // were the read to return early, it must not write to memory that has been freed
  return bytes;
}

std::vector<std::byte> read_by_kernel(const cl::Buffer& buffer, Range range) {
  const Buffer copy = make_buffer(Placement::device, range.end());
  range_copier(session(), buffer, copy, range).enqueue(queue());
  return read_back(copy, range);
}

}  // namespace clgate::check
