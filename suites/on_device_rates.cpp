// How fast the device copies and fills its own buffers.

#include <cstring>

#include "support/sweep.hpp"

namespace clgate::suites {
namespace {

/// The host's counterpart is worth its time only where it is judged.
std::optional<double> beside(const std::function<double()>& timed) {
  return job().device.unified_memory ? std::optional(timed()) : std::nullopt;
}

Repeat timed_copy(Rig& rig) {
  const Buffer& source = rig.buffer(0);
  const Buffer& target = rig.buffer(1);
  const Pattern written = next_pattern();  // it differs in every byte from what the last repeat left
  const auto host_seconds = beside([&] {
    written.write(rig.pinned());
    return time_host_copy(rig.spare(rig.pinned()), rig.pinned());
  });
  pattern_writer(session(), source, source.whole(), written).enqueue(queue());
  queue().finish();

  const Timing timing = time_command(
      [&](cl::Event* event) { queue().enqueueCopyBuffer(source, target, 0, 0, source.size, nullptr, event); });

  insist_arrived(target, written);
  return {timing, host_seconds};
}

Repeat timed_fill(Rig& rig) {
  const Buffer& target = rig.buffer();
  std::array<std::byte, 16> unit{};
  next_pattern().write(unit);
  const Bytes spare = rig.spare({});
  queue().finish();
  const auto host_seconds = beside([&] { return time_on_host([&] { std::memset(spare.data(), 1, spare.size()); }); });

  const Timing timing =
      time_command([&](cl::Event* event) { queue().enqueueFillBuffer(target, unit, 0, target.size, nullptr, event); });

  insist_repeats(rig, unit);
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
