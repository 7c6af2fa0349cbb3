#include "judge/summary.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "model/measurement.hpp"
#include "model/text.hpp"
#include "stats/estimates.hpp"
#include "stats/spread.hpp"

namespace clgate::judge {
namespace {

using baseline::StoredRate;
using model::Measurement;
using model::round_to_digits;

/// Between the processes of a healthy host: of what its cores do, and of what a card or its link does. One process
/// cannot show that a card is not noisier than usual, and is given the wider.
constexpr double kUsualHostSpread = 0.05;
constexpr double kUsualDeviceSpread = 0.025;

std::vector<double> log_values(const Measurement& measurement) {
  std::vector<double> logs(measurement.samples.size());
  std::ranges::transform(measurement.samples, logs.begin(),
                         [](const model::Sample& sample) { return std::log(sample.value); });
  return logs;
}

/// Empty unless every process timed the host's copy.
std::vector<double> log_ratios(const Measurement& measurement) {
  std::vector<double> logs;
  for (const model::Sample& sample : measurement.samples) {
    if (!sample.host_ratio) return {};
    logs.push_back(std::log(*sample.host_ratio));
  }
  return logs;
}

double centre_of(const std::vector<double>& logs) { return std::exp(stats::median(logs)); }

/// The host's copy in the unit of `value`, which is `ratio` times as fast.
double host_copy_of(double value, double ratio, model::Unit unit) {
  return unit == model::Unit::microseconds ? value * ratio : value / ratio;
}

Measurements without_slow_modes(Measurements run, const model::DeviceInfo& device) {
  for (auto& [id, measurement] : run) {
    if (!coupling_of(measurement, device).has_slow_modes) continue;
    const model::Unit unit = measurement.unit;
    measurement.samples = faster_half(
        measurement.samples, [unit](const model::Sample& sample) { return loss_between(1, sample.value, unit); });
  }
  return run;
}

void add_to(Measurements& all, const Measurements& run) {
  for (const auto& [id, measurement] : run) {
    if (const auto [entry, is_first] = all.try_emplace(id, measurement); !is_first) pool(entry->second, measurement);
  }
}

StoredRate stored_from(const Measurement& measurement, std::size_t processes, double spread, double ratio_spread) {
  const double value = centre_of(log_values(measurement));
  StoredRate stored{.value = round_to_digits(value, 4),
                    .unit = measurement.unit,
                    .spread = round_to_digits(spread, 2),
                    .processes = processes};
  if (const std::vector<double> ratios = log_ratios(measurement); !ratios.empty()) {
    stored.host_copy = round_to_digits(host_copy_of(value, centre_of(ratios), measurement.unit), 4);
    stored.host_mimics = measurement.host_mimics;
    stored.ratio_spread = round_to_digits(ratio_spread, 2);
  }
  return stored;
}

/// All processes give the spreads, and those in `counted` the figures.
StoredRates stored_rates_of(const Measurements& measurements, const Measurements& counted) {
  // The points of the sweeps are alike in their noise; a lone figure, such as a kernel's rate, is another matter.
  std::map<std::tuple<std::uint64_t, bool, bool>, std::vector<Measurements::const_pointer>> groups;
  for (const auto& entry : measurements)
    groups[{entry.second.bytes, entry.second.host_bound, entry.second.series.empty()}].push_back(&entry);
  StoredRates stored;
  for (const auto& [size, members] : groups) {
    std::vector<std::vector<double>> values;
    std::vector<std::vector<double>> ratios;
    for (const auto* member : members) {
      values.push_back(log_values(member->second));
      ratios.push_back(log_ratios(member->second));
    }
    const Measurement& first = members.front()->second;
    const double prior = first.host_bound || first.samples.size() == 1 ? kUsualHostSpread : kUsualDeviceSpread;
    const std::vector<double> spreads = stats::pooled_spreads(values, prior);
    const std::vector<double> ratio_spreads = stats::pooled_spreads(ratios, prior);
    for (std::size_t index = 0; index < members.size(); ++index) {
      const auto& [id, measurement] = *members[index];
      stored[id] = stored_from(counted.at(id), measurement.samples.size(), spreads[index], ratio_spreads[index]);
    }
  }
  return stored;
}

/// How much further the runs lie apart than their processes alone would put them.
void learn_drift(StoredRates& stored, const std::vector<const Measurements*>& runs, const model::DeviceInfo& device) {
  std::map<std::string, std::vector<double>> losses;
  std::map<std::string, std::vector<double>> variances;
  for (const Measurements* run : runs) {
    for (const Point& point : set_against(*run, stored, {device}).points) {
      losses[*point.id].push_back(point.loss.own);
      variances[*point.id].push_back(point.spread * point.spread / static_cast<double>(point.loss.processes));
    }
  }
  for (const auto& [id, of_runs] : losses) {
    const double excess = std::pow(stats::robust_spread(of_runs), 2) - stats::mean(variances.at(id));
    if (excess > 0) stored.at(id).drift = round_to_digits(std::sqrt(excess), 2);
  }
}

}  // namespace

std::size_t processes_in(const Measurements& run) {
  std::size_t most = 0;
  for (const auto& [id, measurement] : run) most = std::max(most, measurement.samples.size());
  return most;
}

std::set<std::size_t> disturbed_processes(const Measurements& run, const StoredRates& earlier) {
  std::map<std::size_t, std::vector<double>> from_usual;
  std::map<std::size_t, std::vector<double>> from_earlier;
  for (const auto& [id, measurement] : run) {
    if (measurement.overhead || log_ratios(measurement).empty()) continue;
    std::vector<double> copies;
    for (const model::Sample& sample : measurement.samples)
      copies.push_back(host_copy_of(sample.value, sample.host_ratio.value_or(1), measurement.unit));
    const StoredRate* stored = baseline::find_in(earlier, id);
    const std::optional<double> before = stored == nullptr ? std::nullopt : witness_in(*stored, measurement);
    for (std::size_t process = 0; process < copies.size(); ++process) {
      from_usual[process].push_back(loss_between(stats::median(copies), copies[process], measurement.unit));
      if (before) from_earlier[process].push_back(loss_between(*before, copies[process], measurement.unit));
    }
  }
  std::set<std::size_t> disturbed;
  for (const auto& [process, losses] : from_usual) {
    const double loss = stats::median(losses);
    const auto known = from_earlier.find(process);
    // A process that found the host as an earlier update did is calm, even if most others did not.
    const double since = known == from_earlier.end() ? loss : stats::median(known->second);
    if (since > kCalmWitness || std::min(std::abs(loss), std::abs(since)) > kCalmWitness) disturbed.insert(process);
  }
  return disturbed;
}

std::size_t drop_disturbed(Measurements& run, const StoredRates& earlier) {
  const std::set<std::size_t> disturbed = disturbed_processes(run, earlier);
  for (auto& [id, measurement] : run) {
    std::vector<model::Sample> calm;
    for (std::size_t process = 0; process < measurement.samples.size(); ++process) {
      if (!disturbed.contains(process)) calm.push_back(measurement.samples[process]);
    }
    if (calm.size() >= kFewestForSpread) measurement.samples = std::move(calm);
  }
  return disturbed.size();
}

Measurements pooled(const std::vector<const Measurements*>& runs) {
  Measurements all;
  for (const Measurements* run : runs) add_to(all, *run);
  return all;
}

StoredRates summarise(const std::vector<const Measurements*>& runs, const model::DeviceInfo& device) {
  // Each run by itself, or else the fastest of several runs would stand for all.
  Measurements counted;
  for (const Measurements* run : runs) add_to(counted, without_slow_modes(*run, device));
  StoredRates stored = stored_rates_of(pooled(runs), counted);
  if (runs.size() > 1) learn_drift(stored, runs, device);
  return stored;
}

}  // namespace clgate::judge
