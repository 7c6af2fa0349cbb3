#include "baseline/rates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/measurement.hpp"
#include "model/text.hpp"
#include "stats/estimates.hpp"
#include "stats/spread.hpp"

namespace clgate::baseline {
namespace {

using model::Measurement;
using model::round_to_digits;
using model::Unit;
using model::Verdict;

/// A transfer is taken to do no more host work than this many copies of its bytes.
constexpr double kMostCopies = 3;

/// What the host's scheduler can add to a latency for a whole run, so that no spread shows it: more where the driver
/// hands the command to a thread that may be asleep. Each is a little above the most seen on an unchanged driver.
constexpr double kJitterMicroseconds = 15;
constexpr double kNonBlockingJitterMicroseconds = 50;

double jitter_of(const Measurement& measurement, double reference) {
  if (!measurement.host_bound || measurement.unit != Unit::microseconds) return 0;
  const bool blocks = !measurement.series.ends_with(model::kNonBlockingSeries);
  return std::log1p((blocks ? kJitterMicroseconds : kNonBlockingJitterMicroseconds) / reference);
}

std::vector<double> log_values(const Measurement& measurement) {
  std::vector<double> logs(measurement.samples.size());
  std::ranges::transform(measurement.samples, logs.begin(),
                         [](const model::Sample& sample) { return std::log(sample.value); });
  return logs;
}

/// Empty unless the ratio is to be judged.
std::vector<double> log_ratios(const Measurement& measurement) {
  std::vector<double> logs;
  for (const model::Sample& sample : measurement.samples) {
    if (!measurement.host_bound || !sample.host_ratio) return {};
    logs.push_back(std::log(*sample.host_ratio));
  }
  return logs;
}

double centre_of(const std::vector<double>& logs) { return std::exp(stats::robust_mean(logs)); }

StoredRate stored_from(const Measurement& measurement, double spread, double ratio_spread) {
  const double value = centre_of(log_values(measurement));
  StoredRate stored{.value = round_to_digits(value, 4),
                    .unit = measurement.unit,
                    .spread = round_to_digits(spread, 2),
                    .processes = measurement.samples.size()};
  if (const std::vector<double> ratios = log_ratios(measurement); !ratios.empty()) {
    const double ratio = centre_of(ratios);
    stored.host_copy = round_to_digits(measurement.unit == Unit::microseconds ? value * ratio : value / ratio, 4);
    stored.ratio_spread = round_to_digits(ratio_spread, 2);
  }
  return stored;
}

std::string percent(double loss) { return fmt::format("{:.0f}%", 100 * std::abs(stats::share_of(loss))); }

std::string confirmation(std::size_t processes, const stats::Policy& policy) {
  if (policy.fewest_to_fail > 1) return confirmed_by(processes);
  return processes > 1 ? fmt::format("over {} processes", processes) : "unconfirmed: seen in one process";
}

}  // namespace

std::map<std::string, StoredRate> summarise(const Measurements& measurements) {
  // The points of the sweeps are alike in their noise; a lone figure, such as a kernel's rate, is another matter.
  std::map<std::tuple<std::uint64_t, bool, bool>, std::vector<Measurements::const_pointer>> groups;
  for (const auto& entry : measurements) {
    if (!entry.second.samples.empty())
      groups[{entry.second.bytes, entry.second.host_bound, entry.second.series.empty()}].push_back(&entry);
  }
  std::map<std::string, StoredRate> stored;
  for (const auto& [size, members] : groups) {
    std::vector<std::vector<double>> values;
    std::vector<std::vector<double>> ratios;
    for (const auto* member : members) {
      values.push_back(log_values(member->second));
      ratios.push_back(log_ratios(member->second));
    }
    const std::vector<double> spreads = stats::pooled_spreads(values);
    const std::vector<double> ratio_spreads = stats::pooled_spreads(ratios);
    for (std::size_t index = 0; index < members.size(); ++index) {
      stored[members[index]->first] = stored_from(members[index]->second, spreads[index], ratio_spreads[index]);
    }
  }
  return stored;
}

double loss_between(double reference, double value, Unit unit) {
  return std::log(unit == Unit::microseconds ? value / reference : reference / value);
}

double loss_since_best(const StoredRate& stored) {
  return loss_between(stored.best.value_or(stored.value), stored.value, stored.unit);
}

double tolerance_of(const StoredRate& stored, const HostClass& host, const Baseline& baseline) {
  return stored.tolerance_percent.value_or(
      host.tolerance_percent.value_or(baseline.tolerance_percent.value_or(model::kDefaultTolerancePercent)));
}

std::string confirmed_by(std::size_t processes) {
  return "confirmed in " + model::count_of(processes - 1, "fresh process", "fresh processes");
}

stats::Evidence evidence_of(const Measurement& measurement, const StoredRate& stored) {
  const double reference = convert(stored.value, stored.unit, measurement.unit, measurement.bytes);
  stats::Evidence evidence{.raw = {.spread = stored.spread, .baseline_processes = stored.processes},
                           .jitter = jitter_of(measurement, reference)};
  for (const model::Sample& sample : measurement.samples) {
    evidence.raw.losses.push_back(loss_between(reference, sample.value, measurement.unit));
  }
  if (std::vector<double> ratios = log_ratios(measurement);
      stored.host_copy && !ratios.empty() && stored.unit == measurement.unit) {
    const double stored_ratio = loss_between(stored.value, *stored.host_copy, stored.unit);
    // The host can explain only the time that is spent copying, however slow it has become.
    const double host_share = std::min(1.0, kMostCopies * std::exp(stored_ratio));
    for (std::size_t index = 0; index < ratios.size(); ++index) {
      ratios[index] = std::lerp(evidence.raw.losses[index], stored_ratio - ratios[index], host_share);
    }
    evidence.ratio = {std::move(ratios), std::lerp(stored.spread, stored.ratio_spread, host_share), stored.processes};
  }
  return evidence;
}

Ruling judge_rate(const Measurement& measurement, const StoredRate& stored, double tolerance_percent,
                  const stats::Policy& policy) {
  const double tolerance = stats::loss_of(tolerance_percent / 100);
  const stats::Assessment found = assess(evidence_of(measurement, stored), tolerance, policy);
  const double reference = convert(stored.value, stored.unit, measurement.unit, measurement.bytes);

  model::Judgement judgement{.comparison =
                                 model::Comparison{.baseline = round_to_digits(reference, 4),
                                                   .slowdown = round_to_digits(stats::share_of(found.loss), 3),
                                                   .tolerance = tolerance_percent / 100,
                                                   .detectable = round_to_digits(stats::share_of(found.detectable), 3),
                                                   .spread = stored.spread,
                                                   .ratio_spread = stored.ratio_spread}};
  const std::string figures =
      fmt::format("{}, baseline {}: {} {}", format_value(centre_of(log_values(measurement)), measurement.unit),
                  format_value(reference, measurement.unit), percent(found.loss), found.loss > 0 ? "slower" : "faster");
  const auto conclude = [&](Verdict verdict, const char* cause, const std::string& rest) {
    judgement.verdict = verdict;
    judgement.cause = cause;
    judgement.message = figures + rest;
  };
  const double crept = loss_since_best(stored) + std::max(0.0, found.own_loss - found.noise / 2);
  switch (found.answer) {
    case stats::Answer::slower:
      conclude(
          Verdict::fail, model::kCauseSlower,
          fmt::format(" (tolerance {}%), {}", tolerance_percent, confirmation(measurement.samples.size(), policy)));
      break;
    case stats::Answer::faster: conclude(Verdict::pass, model::kCauseFaster, ""); break;
    case stats::Answer::undecided:
      conclude(Verdict::inconclusive, model::kCauseNoisy, "; too few processes measured it to say");
      break;
    case stats::Answer::too_noisy:
      conclude(Verdict::inconclusive, model::kCauseNoisy,
               fmt::format("; too noisy to see a slowdown under {}", percent(found.detectable)));
      break;
    case stats::Answer::holds:
      conclude(Verdict::pass, "", fmt::format("; a slowdown of {} would have been seen", percent(found.detectable)));
      if (stored.best && crept > tolerance) {
        conclude(Verdict::pass, model::kCauseCreeping,
                 fmt::format("; losses add up to {} since its best, {}", percent(crept),
                             format_value(*stored.best, stored.unit)));
      }
  }
  if (found.host_loss > tolerance)
    judgement.message += fmt::format("\nthe host's own copy is {} slower than it was", percent(found.host_loss));
  return {judgement, found.answer == stats::Answer::undecided};
}

std::string describe(const Measurement& measurement) {
  const model::Sample sample = typical(measurement);
  const std::string wall = format_value(sample.value, measurement.unit);
  return sample.event_value
             ? fmt::format("{} ({} by events)", wall, format_value(*sample.event_value, measurement.unit))
             : wall;
}

}  // namespace clgate::baseline
