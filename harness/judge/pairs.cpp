#include "judge/pairs.hpp"

#include <cmath>
#include <tuple>

#include "model/measurement.hpp"
#include "stats/estimates.hpp"
#include "stats/spread.hpp"

namespace clgate::judge {
namespace {

/// Between the pairs of a healthy host: of what its cores do, and of what a card or its link does.
constexpr double kUsualHostPairSpread = 0.07;
constexpr double kUsualDevicePairSpread = 0.035;

/// The losses of a point, one for each pair.
struct Pairs {
  Point* point;
  Coupling coupling;
  std::vector<double> raw;
  std::vector<double> witness;
  std::vector<double> own;
};

/// The witness favours neither driver, so it is no excuse here. It is taken out only where that lessens the noise.
Pairs pairs_of(Point& point, const model::DeviceInfo& device) {
  const model::Measurement& measurement = *point.measurement;
  Pairs pairs{&point, coupling_of(measurement, device)};
  for (std::size_t index = 0; index < measurement.samples.size(); ++index) {
    const model::Sample& now = measurement.samples[index];
    const model::Sample& old = measurement.against.at(index);
    const double raw = loss_between(old.value, now.value, measurement.unit);
    const double witness = now.host_ratio && old.host_ratio ? raw + std::log(*now.host_ratio / *old.host_ratio) : 0;
    pairs.raw.push_back(raw);
    pairs.witness.push_back(witness);
    pairs.own.push_back(measurement.host_bound && !point.overhead ? raw - pairs.coupling.likely * witness : raw);
  }
  return pairs;
}

void estimate_from(const Pairs& pairs, double spread, std::size_t most_pairs) {
  const auto count = static_cast<double>(pairs.own.size());
  const double own = stats::median(pairs.own);
  const double error = spread / std::sqrt(count);
  pairs.point->spread = spread;
  pairs.point->loss = {.raw = stats::median(pairs.raw),
                       .witness = stats::median(pairs.witness),
                       .own = own,
                       .own_if_loose = own,
                       .own_if_tight = own,
                       .shared_error = error * std::sqrt(pairs.coupling.shared_noise),
                       .separate_error = error * std::sqrt(1 - pairs.coupling.shared_noise),
                       .lasting_share = std::sqrt(std::min(1.0, count / static_cast<double>(most_pairs))),
                       .processes = pairs.own.size()};
}

}  // namespace

bool use_pairs(std::vector<Point>& points, const Circumstances& circumstances) {
  // As in a baseline, the points of one size are alike in their noise.
  std::map<std::tuple<std::uint64_t, bool, bool>, std::vector<Pairs>> groups;
  for (Point& point : points) {
    const model::Measurement& measurement = *point.measurement;
    if (measurement.against.size() != measurement.samples.size()) continue;
    std::vector<double> old_values;
    std::ranges::transform(measurement.against, std::back_inserter(old_values), &model::Sample::value);
    point.reference = stats::median(old_values);
    point.overhead = is_overhead(measurement, point.reference);
    groups[{measurement.bytes, measurement.host_bound, measurement.series.empty()}].push_back(
        pairs_of(point, circumstances.device));
  }
  for (const auto& [key, members] : groups) {
    std::vector<std::vector<double>> losses;
    std::ranges::transform(members, std::back_inserter(losses), &Pairs::own);
    const bool is_host_bound = members.front().point->measurement->host_bound;
    const std::vector<double> spreads =
        stats::pooled_spreads(losses, is_host_bound ? kUsualHostPairSpread : kUsualDevicePairSpread);
    for (std::size_t index = 0; index < members.size(); ++index)
      estimate_from(members[index], spreads[index], circumstances.most_processes);
  }
  return !groups.empty();
}

}  // namespace clgate::judge
