#include "support/simulator.hpp"

#include "check/check.hpp"

namespace clgate::suites {
namespace {

/// One quick launch clears a device, so that a busy host cannot make it look slow.
bool is_very_slow() {
  constexpr double kSlowestSeconds = 0.01;
  const Buffer buffer = create_buffer(session(), Placement::device, 64_KiB, {});
  const Launch writer = pattern_writer(session(), buffer, buffer.whole(), {});
  for (int attempt = 0; attempt < 12; ++attempt) {
    const Timing timing = time_command([&](cl::Event* event) { writer.enqueue(queue(), nullptr, event); });
    if (timing.wall < kSlowestSeconds) return false;
  }
  return true;
}

}  // namespace

void require_hardware_speed() {
  static const bool very_slow = is_very_slow();
  require(!very_slow, "the device runs kernels too slowly for this size");
}

}  // namespace clgate::suites
