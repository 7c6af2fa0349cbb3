#include "memory/ceiling.hpp"

#include <algorithm>
#include <map>

#include "host/host_copy.hpp"
#include "os/pages.hpp"
#include "os/system.hpp"

namespace clgate::memory {
namespace {

constexpr int kSpeedRepeats = 4;
constexpr int kHeadroom = 4;  ///< over a host copy: a driver may have better instructions, or a copy engine

double rate_of(std::size_t size, double seconds) { return static_cast<double>(size) / std::max(seconds, 1e-9) / 1e9; }

std::string text_of(double rate) { return model::format_value(rate, model::Unit::gigabytes_per_second); }

double host_copy_rate(std::size_t size) {
  static std::map<std::size_t, double> measured;
  double& best = measured[size];
  if (best > 0) return best;
  const os::Pages source(size);
  const os::Pages target(size);
  for (int repeat = 0; repeat < 2 * kSpeedRepeats; ++repeat) {
    best = std::max(best, rate_of(size, host::time_copy(target.bytes(), source.bytes())));
  }
  return best;
}

std::string figures(const model::Ceiling& ceiling, const Speed& speed) {
  return fmt::format("{} on the wall clock{}; the ceiling is {} ({})", text_of(speed.wall),
                     speed.event ? fmt::format(", {} by the driver's events", text_of(*speed.event)) : "",
                     text_of(ceiling.gigabytes_per_second), ceiling.source);
}

}  // namespace

model::Ceiling ceiling_at(std::size_t size) {
  if (job().device.ceiling) return *job().device.ceiling;
  require_of_host(job().device.unified_memory, job().device.no_ceiling_reason + "; --bus-limit gives a ceiling");
  const int cores = os::usable_cores();
  return {kHeadroom * cores * host_copy_rate(size),
          fmt::format("{} times the host's best copy rate of {}, on {}", kHeadroom, text_of(host_copy_rate(size)),
                      model::count_of(cores, "core", "cores"))};
}

double fastest_real_move(std::size_t size) {
  return job().device.link ? capacity_of(*job().device.link) : kHeadroom * host_copy_rate(size);
}

Speed best_speed(std::size_t size, const std::function<TimedTransfer()>& transfer) {
  Speed best;
  for (int repeat = 0; repeat < kSpeedRepeats; ++repeat) {
    const TimedTransfer one = transfer();
    queue().finish();
    const double wall = rate_of(size, one.timing.wall);
    if (!one.arrived) {
      fail("the data did not arrive", fmt::format("the data did not arrive, so {} on the wall clock means nothing\n{}",
                                                  text_of(wall), one.arrived.failure.detail));
    }
    best.wall = std::max(best.wall, wall);
    best.call = std::max(best.call, rate_of(size, one.timing.call));
    // An event may be short by a tick of the device's timer.
    if (one.timing.event)
      best.event =
          std::max(best.event.value_or(0), rate_of(size, *one.timing.event + session().capabilities().timer_tick));
  }
  return best;
}

void hold_to(const model::Ceiling& ceiling, const Speed& speed) {
  if (speed.wall > ceiling.gigabytes_per_second) {
    suspect("impossible", fmt::format("impossible: {}\nevery byte arrived, so the ceiling is wrong or the data did not "
                                      "take that way",
                                      figures(ceiling, speed)));
  }
  if (speed.event.value_or(0) > ceiling.gigabytes_per_second) {
    suspect("the timestamps are wrong", "the timestamps are wrong: " + figures(ceiling, speed));
  }
  remark(figures(ceiling, speed));
}

void excuse(const model::Ceiling& ceiling, const Speed& speed, const std::string& why) {
  remark(fmt::format("nothing had to move, as {}: {}", why, figures(ceiling, speed)));
}

}  // namespace clgate::memory
