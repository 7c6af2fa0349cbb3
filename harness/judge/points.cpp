#include "judge/points.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/measurement.hpp"
#include "stats/estimates.hpp"
#include "stats/spread.hpp"

namespace clgate::judge {
namespace {

/// Between the pairs of a healthy host: of what its cores do, and of what a card or its link does.
constexpr double kUsualHostPairSpread = 0.07;
constexpr double kUsualDevicePairSpread = 0.035;

Point point_of(const std::string& id, const model::Measurement& measurement, const baseline::StoredRate& stored) {
  const double reference = has_pairs(measurement)
                               ? medians_of({.unit = measurement.unit, .samples = measurement.against}).value
                               : convert(stored.value, stored.unit, measurement.unit, measurement.bytes);
  return {&id, &measurement, &stored, reference, is_overhead(measurement, reference)};
}

/// The loss of the host's copy beside each bandwidth that has one, by size.
using Copies = std::multimap<std::uint64_t, double>;

std::optional<double> median_between(const Copies& copies, std::uint64_t least, std::uint64_t most) {
  std::vector<double> losses;
  for (auto copy = copies.lower_bound(least); copy != copies.upper_bound(most); ++copy) losses.push_back(copy->second);
  return losses.empty() ? std::nullopt : std::optional(stats::median(losses));
}

void estimate_in_pairs(const std::vector<Point*>& alike, const Conditions& conditions) {
  std::vector<std::vector<double>> losses(alike.size());
  std::ranges::transform(alike, losses.begin(),
                         [](const Point* point) { return own_losses(*point->measurement, *point->stored); });
  const std::vector<double> spreads = stats::pooled_spreads(
      losses, alike.front()->measurement->host_bound ? kUsualHostPairSpread : kUsualDevicePairSpread);
  for (std::size_t index = 0; index < alike.size(); ++index) {
    Point& point = *alike[index];
    point.loss = estimate_loss(*point.measurement,
                               {.value = point.reference, .unit = point.measurement->unit, .spread = spreads[index]},
                               conditions);
  }
}

}  // namespace

Tolerances tolerances_of(const baseline::Baseline& file, const baseline::HostClass* host) {
  const baseline::Section& first = host == nullptr ? file : static_cast<const baseline::Section&>(*host);
  return {first.tolerance_percent ? first.tolerance_percent : file.tolerance_percent,
          first.overhead_tolerance_percent ? first.overhead_tolerance_percent : file.overhead_tolerance_percent};
}

void set_tolerances(std::vector<Point>& points, const model::Judging& judging, const Tolerances& stored) {
  for (Point& point : points) {
    const std::optional<double> own = point.stored->tolerance_percent;
    const double bandwidth =
        judging.tolerance_percent.value_or(own.value_or(stored.bandwidth.value_or(kDefaultTolerancePercent)));
    // A script that loosens every rate with --tolerance loosens the overhead too.
    const double overhead = own ? std::max(*own, bandwidth)
                                : stored.overhead.value_or(std::max(kDefaultOverheadTolerancePercent, bandwidth));
    point.tolerance_percent = point.overhead ? judging.overhead_tolerance_percent.value_or(overhead) : bandwidth;
  }
}

Compared set_against(const Measurements& measurements, const StoredRates& stored, Conditions conditions) {
  Compared compared;
  Copies copies;
  for (const auto& [id, measurement] : measurements) {
    const baseline::StoredRate* rate = baseline::find_in(stored, id);
    if (rate == nullptr) continue;
    const Point& point = compared.points.emplace_back(point_of(id, measurement, *rate));
    const std::vector<double> losses = copy_losses(measurement, *rate);
    if (point.overhead || losses.empty()) continue;
    const double loss = copies.emplace(measurement.bytes, stats::median(losses))->second;
    if (measurement.host_mimics) conditions.worst_imitation = std::max(conditions.worst_imitation, std::abs(loss));
  }
  conditions.copy_of_run = compared.copy = median_between(copies, 0, std::numeric_limits<std::uint64_t>::max());

  std::map<NoiseKey, std::vector<Point*>> paired;
  for (Point& point : compared.points) {
    const model::Measurement& measurement = *point.measurement;
    if (has_pairs(measurement)) {
      paired[noise_key(measurement)].push_back(&point);
      continue;
    }
    // A neighbour on a shared cache slows only some sizes, so a rate borrows from the sizes next to its own.
    const std::optional<double> nearby = median_between(copies, measurement.bytes / 2, measurement.bytes * 2);
    const bool may_borrow = !point.overhead && point.aspect() != model::Aspect::end_of_run;
    conditions.borrowed_copy = may_borrow ? nearby.value_or(compared.copy.value_or(0)) : 0;
    point.loss = estimate_loss(measurement, *point.stored, conditions);
  }
  for (const auto& [key, alike] : paired) estimate_in_pairs(alike, conditions);
  return compared;
}

}  // namespace clgate::judge
