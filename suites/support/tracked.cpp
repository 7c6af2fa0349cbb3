#include "support/tracked.hpp"

#include <algorithm>
#include <cstring>

#include "support/scratch.hpp"

namespace clgate::suites {

Tracked Tracked::sub_buffer(Range range, cl_mem_flags flags) const {
  const cl_buffer_region region{range.offset, range.size};
  cl::Buffer parent = buffer;
  const Bytes host = buffer.host.empty() ? Bytes{} : buffer.host.subspan(range.offset, range.size);
  return {{parent.createSubBuffer(flags, CL_BUFFER_CREATE_TYPE_REGION, &region), range.size, host},
          expected_in(range),
          storage};
}

testing::AssertionResult Tracked::matches(ConstBytes actual, Range range, std::optional<Range> changed) const {
  // The last bytes first: they are the ones still on their way if a call has returned early.
  const std::size_t tail = std::min<std::size_t>(range.size, 64);
  const bool tail_arrived = std::memcmp(actual.last(tail).data(), expected_in(range).last(tail).data(), tail) == 0;
  if (tail_arrived && std::memcmp(actual.data(), expected_in(range).data(), range.size) == 0) {
    return testing::AssertionSuccess();
  }
  // Set in the whole buffer, so that the offsets in the message are the buffer's.
  std::vector<std::byte> seen(expected.begin(), expected.end());
  std::memcpy(seen.data() + range.offset, actual.data(), range.size);
  const testing::AssertionResult result = holds(seen, expected, changed);
  return result ? violation("data did not arrive", "the bytes were wrong at first and right a moment later") : result;
}

Tracked track(Placement placement, std::size_t size, cl_mem_flags access) {
  require_memory(size, 2 * size, 3 * size);
  const Pattern contents = next_pattern();
  Tracked tracked = track(create_buffer(session(), placement, size, contents, access), contents);
  if (takes_host_data(placement)) return tracked;
  if ((access & CL_MEM_READ_ONLY) == 0) {
    pattern_writer(session(), tracked.buffer, tracked.whole(), contents).enqueue(queue());
  } else {
    queue().enqueueCopyBuffer(make_buffer(Placement::copy_host, size, contents), tracked.buffer, 0, 0, size);
  }
  return tracked;
}

Tracked track(const Buffer& buffer, Pattern contents) {
  const auto storage = scratch_memory(buffer.size);
  const Bytes expected{storage.get(), buffer.size};
  contents.write(expected);
  return {buffer, expected, storage};
}

std::string describe(Range range) { return fmt::format("{} bytes at {}", range.size, range.offset); }

}  // namespace clgate::suites
