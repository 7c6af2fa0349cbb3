// How fast the device copies and fills its own buffers.

#include <cstring>

#include "memory/suite.hpp"
#include "memory/sweep.hpp"

namespace clgate::suites {
namespace {

/// The host's counterpart is worth its time only where it is judged.
std::optional<double> beside(const std::function<double()>& timed) {
  return job().device.unified_memory ? std::optional(timed()) : std::nullopt;
}

Repeat timed_copy(TimedMemory& memory) {
  const Buffer& source = memory.buffer(0);
  const Buffer& target = memory.buffer(1);
  const Pattern written = next_pattern();  // it differs in every byte from what the last repeat left
  const auto host_seconds = beside([&] {
    written.write(memory.pinned());
    return time_host_copy(memory.spare(memory.pinned()), memory.pinned());
  });
  pattern_writer(source, source.whole(), written).enqueue();
  queue().finish();

  const Timing timing = time_command(
      [&](cl::Event* event) { queue().enqueueCopyBuffer(source, target, 0, 0, source.size, nullptr, event); });

  assert_arrived(target, written);
  return {timing, host_seconds};
}

Repeat timed_fill(TimedMemory& memory) {
  const Buffer& target = memory.buffer();
  std::array<std::byte, 16> unit{};
  next_pattern().write(unit);
  const Bytes spare = memory.spare({});
  queue().finish();
  const auto host_seconds = beside([&] { return time_on_host([&] { std::memset(spare.data(), 1, spare.size()); }); });

  const Timing timing =
      time_command([&](cl::Event* event) { queue().enqueueFillBuffer(target, unit, 0, target.size, nullptr, event); });

  assert_repeats(memory, unit);
  return {timing, host_seconds};
}

CLGATE_RATE(DeviceCopy, LatencyHolds, "A small copy between buffers takes no longer than it did",
            size_cases(small_sizes())) {
  record_point(Operation::copy, std::get<0>(GetParam()), timed_copy);
}

CLGATE_RATE(DeviceCopy, RateHolds, "The rate of a copy between buffers is what it was", size_cases(large_sizes())) {
  record_point(Operation::copy, std::get<0>(GetParam()), timed_copy);
}

CLGATE_RATE(Fill, LatencyHolds, "A small fill takes no longer than it did", size_cases(small_sizes())) {
  record_point(Operation::fill, std::get<0>(GetParam()), timed_fill);
}

CLGATE_RATE(Fill, RateHolds, "The rate of a fill is what it was", size_cases(large_sizes())) {
  record_point(Operation::fill, std::get<0>(GetParam()), timed_fill);
}

}  // namespace
}  // namespace clgate::suites
