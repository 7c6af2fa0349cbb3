#include "support/simulator.hpp"

#include <algorithm>
#include <limits>

#include "check/check.hpp"

namespace clgate::suites {
namespace {

constexpr double kSlowSeconds = 0.006;

/// The shortest of several launches, so that a busy host cannot make the device look slow.
double seconds_to_write(std::size_t size) {
  const Buffer buffer = create_buffer(session(), Placement::device, size, {});
  const Launch writer = pattern_writer(session(), buffer, buffer.whole(), {});
  double shortest = std::numeric_limits<double>::max();
  for (int attempt = 0; attempt < 8 && shortest >= kSlowSeconds; ++attempt) {
    shortest =
        std::min(shortest, time_command([&](cl::Event* event) { writer.enqueue(queue(), nullptr, event); }).wall);
  }
  return shortest;
}

/// A driver that is slow to launch anything is no simulator, and must be measured.
bool is_very_slow() {
  const double seconds = seconds_to_write(64_KiB);
  return seconds >= kSlowSeconds && seconds >= 3 * seconds_to_write(64);
}

}  // namespace

void require_hardware_speed() {
  static const bool very_slow = is_very_slow();
  require(!very_slow, "the device runs kernels too slowly for this size");
}

}  // namespace clgate::suites
