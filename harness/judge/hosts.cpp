#include "judge/hosts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "judge/stretches.hpp"

namespace clgate::judge {

double distance_between(const Measurements& measurements, const StoredRates& stored) {
  const Compared compared = set_against(measurements, stored);
  if (compared.points.empty()) return std::numeric_limits<double>::infinity();
  // A rate that the recording lacks counts as far off.
  auto sum = static_cast<double>(measurements.size() - compared.points.size());
  for (const Point& point : compared.points) sum += point.overhead ? 0 : std::abs(point.loss.own);
  return sum / static_cast<double>(measurements.size()) + std::abs(compared.copy.value_or(0)) / 2;
}

bool are_alike(const Measurements& measurements, const StoredRates& stored) {
  constexpr double kAlikeBandwidth = 0.03;
  constexpr double kAlikeOverhead = 0.25;
  constexpr double kErrors = 2;
  const Compared compared = set_against(measurements, stored);
  const auto is_close = [&](const Points& curve) {
    const stats::Loss loss = loss_of(curve);
    return std::abs(loss.own) <= (curve.front()->overhead ? kAlikeOverhead : kAlikeBandwidth) + kErrors * loss.error();
  };
  return std::abs(compared.copy.value_or(0)) <= kCalmCopy &&
         std::ranges::all_of(curves_of(all_of(compared.points)), is_close);
}

bool may_be_another_host(const Compared& compared, const model::DeviceInfo& device) {
  constexpr double kWitnessOfOtherHost = 0.3;
  return device.type != model::DeviceType::cpu && std::abs(compared.copy.value_or(0)) > kWitnessOfOtherHost;
}

Reference reference_for(const model::DeviceInfo& device, const Measurements& measurements,
                        const baseline::HostClass& host) {
  const std::vector<const baseline::Recording*> recordings = recordings_of(host);
  for (const baseline::Recording* recording : recordings) {
    if (recording->cards.contains(device.uuid)) return {recording, true};
  }
  const baseline::Recording* nearest = std::ranges::min(recordings, {}, [&](const baseline::Recording* recording) {
    return distance_between(measurements, recording->rates);
  });
  return {nearest, false, !device.uuid.empty() && !nearest->cards.empty()};
}

const StoredRates& earlier_rates_of(const model::DeviceInfo& device, const Measurements& measurements,
                                    const baseline::HostClass& host) {
  static const StoredRates none;
  const Reference reference = reference_for(device, measurements, host);
  return reference.is_of_other_cards ? none : reference.recording->rates;
}

}  // namespace clgate::judge
