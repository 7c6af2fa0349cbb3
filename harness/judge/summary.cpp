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

void add_to(Measurements& all, const Measurements& run) {
  for (const auto& [id, measurement] : run) {
    if (const auto [entry, is_first] = all.try_emplace(id, measurement); !is_first) pool(entry->second, measurement);
  }
}

StoredRates stored_rates_of(const Measurements& measurements) {
  std::map<NoiseKey, std::vector<Measurements::const_pointer>> groups;
  for (const auto& entry : measurements) groups[noise_key(entry.second)].push_back(&entry);
  StoredRates stored;
  for (const auto& [key, members] : groups) {
    std::vector<std::vector<double>> values;
    std::vector<std::vector<double>> ratios;
    for (const auto* member : members) {
      const StoredRate& rate = stored[member->first] = medians_of(member->second);
      values.push_back(log_values(member->second));
      ratios.push_back(rate.host_copy ? own_losses(member->second, rate) : std::vector<double>());
    }
    const Measurement& first = members.front()->second;
    const double prior = first.host_bound || first.samples.size() == 1 ? kUsualHostSpread : kUsualDeviceSpread;
    const std::vector<double> spreads = stats::pooled_spreads(values, prior);
    const std::vector<double> ratio_spreads = stats::pooled_spreads(ratios, prior);
    for (std::size_t index = 0; index < members.size(); ++index) {
      StoredRate& rate = stored.at(members[index]->first);
      rate.spread = round_to_digits(spreads[index], 2);
      if (rate.host_copy) rate.ratio_spread = round_to_digits(ratio_spreads[index], 2);
    }
  }
  return stored;
}

/// How much further the runs lie apart than their processes alone would put them.
void learn_drift(StoredRates& stored, const std::vector<const Measurements*>& runs) {
  std::map<std::string, std::vector<double>> losses;
  std::map<std::string, std::vector<double>> variances;
  for (const Measurements* run : runs) {
    for (const Point& point : set_against(*run, stored).points) {
      losses[*point.id].push_back(point.loss.own);
      const double spread = spread_of(*point.stored, *point.measurement);
      variances[*point.id].push_back(spread * spread / static_cast<double>(point.loss.processes));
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
    if (measurement.overhead) continue;
    const std::vector<double> copies = copy_losses(measurement, medians_of(measurement));
    const StoredRate* stored = baseline::find_in(earlier, id);
    const std::vector<double> since = stored == nullptr ? std::vector<double>() : copy_losses(measurement, *stored);
    for (std::size_t process = 0; process < copies.size(); ++process) {
      from_usual[process].push_back(copies[process]);
      if (!since.empty()) from_earlier[process].push_back(since[process]);
    }
  }
  std::set<std::size_t> disturbed;
  for (const auto& [process, losses] : from_usual) {
    const double loss = stats::median(losses);
    const auto known = from_earlier.find(process);
    // A process that found the host as an earlier update did is calm, even if most others did not.
    const double since = known == from_earlier.end() ? loss : stats::median(known->second);
    if (since > kCalmCopy || std::min(std::abs(loss), std::abs(since)) > kCalmCopy) disturbed.insert(process);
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

StoredRates summarise(const std::vector<const Measurements*>& runs) {
  StoredRates stored = stored_rates_of(pooled(runs));
  if (runs.size() > 1) learn_drift(stored, runs);
  return stored;
}

}  // namespace clgate::judge
