#include "fleet/history.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/groups.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"

namespace clgate::fleet {
namespace {

bool has_rate(const model::CheckResult& check) {
  const model::Observation& seen = check.observation;
  return check.info.kind == model::Kind::rate && seen.outcome == model::Outcome::completed && seen.measurement &&
         !seen.measurement->samples.empty();
}

Figure figure_of(const model::CheckResult& check) {
  const model::Measurement& measurement = *check.observation.measurement;
  const auto [lowest, highest] = std::ranges::minmax(measurement.samples, {}, &model::Sample::value);
  return {check.info.id, measurement.unit, std::clamp(typical(measurement).value, lowest.value, highest.value),
          lowest.value,  highest.value,    std::hash<std::string>()(check.info.id)};
}

using Bandwidths = std::vector<const model::CheckResult*>;

/// By the unit, and not by what counts as overhead: that depends on the figure, and a mean must keep its members.
model::Groups<std::string, Bandwidths> bandwidths_by_curve(const model::DeviceResult& result) {
  model::Groups<std::string, Bandwidths> curves;
  for (const model::CheckResult& check : result.checks) {
    if (has_rate(check) && check.observation.measurement->unit == model::Unit::gigabytes_per_second)
      curves[title_of(check.observation.measurement->curve)].push_back(&check);
  }
  return curves;
}

Figure mean_of(const std::string& name, const Bandwidths& checks) {
  std::vector<Figure> rates;
  rates.reserve(checks.size());
  for (const model::CheckResult* check : checks) rates.push_back(figure_of(*check));
  const auto mean = [&](double Figure::*member) {
    std::vector<double> values;
    std::ranges::transform(rates, std::back_inserter(values), member);
    return model::geometric_mean(values);
  };
  Figure curve{
      .name = name, .value = mean(&Figure::value), .lowest = mean(&Figure::lowest), .highest = mean(&Figure::highest)};
  for (const Figure& rate : rates) curve.ids += rate.ids;
  return curve;
}

}  // namespace

std::vector<Figure> rates_of(const model::DeviceResult& result) {
  std::vector<Figure> rates;
  for (const model::CheckResult& check : result.checks) {
    if (has_rate(check)) rates.push_back(figure_of(check));
  }
  return rates;
}

std::vector<Figure> curves_of(const model::DeviceResult& result) {
  const auto profile_of = [](const model::CheckResult* check) { return check->info.profile; };
  std::vector<Figure> curves;
  for (auto& [title, checks] : bandwidths_by_curve(result)) {
    const model::Profile smallest = profile_of(std::ranges::min(checks, {}, profile_of));
    std::erase_if(checks, [&](const model::CheckResult* check) { return profile_of(check) != smallest; });
    curves.push_back(mean_of(title, checks));
  }
  return curves;
}

void History::add(const model::HostRun& run) {
  for (const model::DeviceResult& result : run.devices) {
    const model::DeviceInfo& device = result.device;
    const model::Card card(device, run.host);
    const auto is_it = [&](const model::Card& known) {
      return known.device.selector == device.selector && likeness(known, card) >= model::Likeness::moved;
    };
    const std::size_t place = std::ranges::find_if(cards_, is_it) - cards_.begin();
    if (place == cards_.size()) cards_.push_back(card);
    for (const auto& [title, checks] : bandwidths_by_curve(result)) {
      const Figure curve =
          mean_of(fmt::format("{} ({})", title, model::count_of(checks.size(), "rate", "rates")), checks);
      Trend& trend = trends_[{place, curve.name, curve.ids}];
      trend.card = fmt::format("{} ({}) in {}", device.name, device.selector, run.host);
      trend.curve = curve.name;
      trend.points.try_emplace(run.started, Trend::Point{curve.value, device.driver_version});
    }
  }
}

std::vector<Trend> History::trends() const {
  std::vector<Trend> trends;
  for (const auto& [key, trend] : trends_) {
    if (trend.points.size() > 1) trends.push_back(trend);
  }
  return trends;
}

}  // namespace clgate::fleet
