#include "check/measure.hpp"

#include <algorithm>

#include "check/cases.hpp"
#include "check/context.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"
#include "os/stopwatch.hpp"
#include "stats/estimates.hpp"

namespace clgate::check {
namespace {

constexpr std::size_t kFewestRepeats = 5;
constexpr std::size_t kMostRepeats = 45;
constexpr double kLatencyBudgetSeconds = 0.008;
constexpr double kRateBudgetSeconds = 0.03;

/// From this size up, preparing and verifying an operation is too dear to do often.
constexpr std::size_t kLargeSize = 32_MiB;
constexpr std::size_t kFewestLargeRepeats = 3;
constexpr std::size_t kMostLargeRepeats = 9;
constexpr double kLargeTimedSeconds = 0.01;

constexpr double kShortestSeconds = 1e-9;

/// The median of a figure, if most repeats have it.
std::optional<double> median_of(const std::vector<Repeat>& repeats,
                                const std::function<std::optional<double>(const Repeat&)>& figure) {
  std::vector<double> values;
  for (const Repeat& repeat : repeats) {
    if (const auto value = figure(repeat)) values.push_back(*value);
  }
  return 2 * values.size() > repeats.size() ? std::optional(stats::median(values)) : std::nullopt;
}

double rounded(double value) { return model::round_to_digits(value, 5); }

/// Here the warm-up counts as a repeat, since the median ignores one slow value. A fast device gets more repeats, since
/// its operations are too short to even out their own noise.
std::vector<Repeat> take_large_repeats(const std::function<Repeat(int)>& repeat) {
  std::vector<Repeat> repeats;
  double timed = repeats.emplace_back(repeat(0)).timing.wall;
  const device::KnownCalls known;
  while (repeats.size() < kFewestLargeRepeats || (repeats.size() < kMostLargeRepeats && timed < kLargeTimedSeconds))
    timed += repeats.emplace_back(repeat(static_cast<int>(repeats.size()))).timing.wall;
  return repeats;
}

std::vector<Repeat> take_repeats(const model::Measurement& shape, const std::function<Repeat(int)>& repeat,
                                 int warm_ups, double seconds) {
  if (shape.bytes >= kLargeSize) return take_large_repeats(repeat);
  int index = 0;
  while (index < warm_ups) repeat(index++);
  const device::KnownCalls known;
  const double budget =
      std::max(seconds, shape.unit == model::Unit::microseconds ? kLatencyBudgetSeconds : kRateBudgetSeconds);
  std::vector<Repeat> repeats;
  const os::Stopwatch stopwatch;
  while (repeats.size() < kFewestRepeats || (repeats.size() < kMostRepeats && stopwatch.seconds() < budget))
    repeats.push_back(repeat(index++));
  return repeats;
}

}  // namespace

model::Measurement with_sample(model::Measurement shape, const std::vector<Repeat>& repeats) {
  const auto in_unit = [&](double seconds) {
    return rounded(model::from_seconds(std::max(seconds, kShortestSeconds), shape.unit, shape.bytes));
  };
  const double wall = *median_of(repeats, [](const Repeat& one) { return one.timing.wall; });
  model::Sample sample{.value = in_unit(wall)};
  if (const auto event = median_of(repeats, [](const Repeat& one) { return one.timing.event; }))
    sample.event_value = in_unit(*event);
  if (const auto delay = median_of(repeats, [](const Repeat& one) { return one.timing.start_delay; }))
    sample.start_delay_us = rounded(*delay * 1e6);
  // The ratio is taken for each repeat, since a transfer and its witness then meet the same load on the host.
  const auto ratio_to = [&](std::optional<double> Repeat::*witness) {
    const auto ratio = median_of(repeats, [&](const Repeat& one) {
      const std::optional<double>& seconds = one.*witness;
      return seconds ? std::optional(*seconds / std::max(one.timing.wall, kShortestSeconds)) : std::nullopt;
    });
    return ratio > 0 ? std::optional(rounded(*ratio)) : std::nullopt;
  };
  sample.host_ratio = ratio_to(&Repeat::host_seconds);
  sample.link_ratio = ratio_to(&Repeat::link_seconds);
  sample.store_ratio = ratio_to(&Repeat::store_seconds);
  shape.overhead = is_overhead(shape, sample.value);
  shape.samples.push_back(sample);
  return shape;
}

model::Measurement measure(const model::Measurement& shape, const std::function<Repeat(int)>& repeat, int warm_ups,
                           double seconds) {
  return with_sample(shape, take_repeats(shape, repeat, warm_ups, seconds));
}

double seconds_of(const std::function<void()>& work) {
  const os::Stopwatch stopwatch;
  work();
  return stopwatch.seconds();
}

double shortest_of(int tries, const std::function<double()>& timed) {
  double shortest = timed();
  while (--tries > 0) shortest = std::min(shortest, timed());
  return shortest;
}

model::Unit unit_for(std::size_t bytes) {
  return bytes < model::kLargeTransfer ? model::Unit::microseconds : model::Unit::gigabytes_per_second;
}

void record_timed_trait(double ratio, double threshold, const std::string& if_yes, const std::string& if_no) {
  const bool yes = ratio >= threshold;
  record(model::Trait{.value = yes ? "yes" : "no",
                      .evidence = "timing",
                      .meaning = yes ? if_yes : if_no,
                      .ratios = {rounded(std::max(ratio, kShortestSeconds))}});
}

}  // namespace clgate::check
