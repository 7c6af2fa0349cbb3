#include "memory/timed_transfers.hpp"

namespace clgate::memory {
namespace {

constexpr std::size_t kLargestThatSparesCaches = 4_MiB;

/// A large host copy pushes the driver's code out of the caches. Fetching it again takes up to a fifth of a pinned read
/// over a link, and follows the host's other tenants. A write needs no warming, since the kernel that spoils its
/// target has just run.
bool needs_warm_driver(HostSide side, std::size_t size) {
  return side == HostSide::pinned && !job().device.unified_memory && size > kLargestThatSparesCaches;
}

constexpr int kCallsToWarmDriver = 2;

Range span_of(const std::vector<Range>& ranges) {
  return {ranges.front().offset, ranges.back().end() - ranges.front().offset};
}

}  // namespace

Timing time_read(const Buffer& buffer, Range range, Bytes target, cl_bool blocking) {
  return time_command([&](cl::Event* event) {
    queue().enqueueReadBuffer(buffer, blocking, range.offset, range.size, target.data(), nullptr, event);
  });
}

Timing time_write(const Buffer& buffer, ConstBytes source, cl_bool blocking) {
  return time_command([&](cl::Event* event) {
    queue().enqueueWriteBuffer(buffer, blocking, 0, buffer.size, source.data(), nullptr, event);
    queue().finish();  // a driver may complete a write before its bytes have left the host
  });
}

Repeat timed_read(TimedMemory& memory, HostSide side, cl_bool blocking) {
  const Buffer& buffer = memory.buffer();
  if (!memory.payload) memory.payload = write_by_kernel(buffer);
  queue().finish();
  // The host's copy is also what spoils the target: the spare never holds this check's payload.
  const Bytes spoiled = memory.host(side);
  const double host_seconds = time_host_copy(spoiled, memory.spare(spoiled));
  const Bytes target = memory.host(side);
  if (needs_warm_driver(side, buffer.size)) {
    // The second byte lands on the first, so that the target stays spoiled.
    for (int call = 0; call < kCallsToWarmDriver; ++call) time_read(buffer, {1, 1}, target, blocking);
  }

  const Timing timing = time_read(buffer, buffer.whole(), target, blocking);

  assert_that(holds(target, *memory.payload), kDidNotArrive);
  return {timing, host_seconds};
}

Repeat timed_write(TimedMemory& memory, HostSide side, cl_bool blocking) {
  const Buffer& buffer = memory.buffer();
  const bool is_zeros = side == HostSide::untouched;  // writing a payload there would touch it
  if (!memory.payload && !is_zeros) (memory.payload = next_pattern())->write(memory.host(side));
  // Each target is spoiled just before its copy, so that both find the caches alike.
  const ConstBytes copied = memory.host(side);
  const Bytes spare = memory.spare(copied);
  const Pattern spoiler{~seed()};
  if (buffer.size <= kLargestCached) spoiler.write(spare);
  const double host_seconds = time_host_copy(spare, copied);
  pattern_writer(buffer, buffer.whole(), spoiler).enqueue();
  queue().finish();
  const ConstBytes source = memory.host(side);

  const Timing timing = time_write(buffer, source, blocking);

  if (is_zeros) {
    assert_repeats(memory, std::array<std::byte, 1>{});
  } else {
    assert_arrived(buffer, *memory.payload);
  }
  return {timing, host_seconds};
}

TimedTransfer timed_map(const Buffer& buffer, cl_bool blocking, const std::vector<Range>& ranges) {
  // Only a kernel's data is surely on the device, with no copy left on the host.
  const Pattern written = next_pattern();
  for (const Range range : ranges) pattern_writer(buffer, range, written).enqueue();
  queue().finish();
  std::optional<Mapping> view;

  TimedTransfer map{time_command([&](cl::Event* event) {
    view.emplace(buffer, MapMode::read, span_of(ranges), Call{.blocking = blocking, .event = event});
  })};

  for (const auto [offset, size] : ranges) {
    if (map.arrived) map.arrived = holds(view->bytes().subspan(offset - ranges.front().offset, size), written, offset);
  }
  return map;
}

TimedTransfer timed_unmap(const Buffer& buffer, MapMode mode, const std::vector<Range>& ranges) {
  const Pattern written = next_pattern();
  Mapping view(buffer, mode, span_of(ranges));
  for (const auto [offset, size] : ranges)
    written.write(view.bytes().subspan(offset - ranges.front().offset, size), offset);
  queue().finish();

  TimedTransfer unmap{time_command([&](cl::Event* event) { view.unmap({.event = event}); })};

  for (const Range range : ranges) {
    if (unmap.arrived) unmap.arrived = kernel_sees(buffer, range, written);
  }
  return unmap;
}

void assert_arrived(const Buffer& buffer, Pattern pattern) {
  if (kernel_sees(buffer, buffer.whole(), pattern)) return;
  assert_that(holds(read_back(buffer), pattern), kDidNotArrive);
  fail("data did not arrive", fmt::format("{}: a kernel did not see it, though a read does", kDidNotArrive));
}

void assert_repeats(TimedMemory& memory, ConstBytes unit) {
  const Bytes seen = memory.pinned();
  seen.front() = ~unit.front();
  queue().enqueueReadBuffer(memory.buffer(), CL_TRUE, 0, seen.size(), seen.data());
  assert_that(holds(seen.first(unit.size()), unit), kDidNotArrive);
  assert_that(holds(seen.subspan(unit.size()), seen.first(seen.size() - unit.size())), kDidNotArrive);
}

}  // namespace clgate::memory
