#include "judge/cliffs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/measurement.hpp"
#include "model/text.hpp"

namespace clgate::judge {
namespace {

using model::CheckResult;
using model::Cliff;
using model::CliffKind;
using model::format_bytes;
using model::format_number;

/// A rate below this share of the rate at a smaller size has fallen.
constexpr double kFall = 0.7;

/// A fall must happen within this factor of size; anything slower is a slope.
constexpr std::uint64_t kSteepness = 4;

std::optional<Cliff> cliff_between(const std::string& series, const CurvePoint& from, const CurvePoint& to) {
  if (to.wall < kFall * from.wall) {
    const bool shared = from.host_copy && to.host_copy && *to.host_copy < *from.host_copy &&
                        to.wall / *to.host_copy >= kFall * from.wall / *from.host_copy;
    return Cliff{series, shared ? CliffKind::host : CliffKind::driver, from.bytes, to.bytes, from.wall, to.wall};
  }
  // The events must fall against the wall clock too: else both clocks fell, and one of them only just enough.
  if (from.event && to.event && *to.event < kFall * *from.event &&
      *to.event / to.wall < kFall * *from.event / from.wall) {
    return Cliff{series, CliffKind::events_only, from.bytes, to.bytes, *from.event, *to.event};
  }
  return std::nullopt;
}

}  // namespace

std::map<std::string, std::vector<CurvePoint>> series_of(const std::vector<CheckResult>& checks) {
  std::map<std::string, std::vector<CurvePoint>> curves;
  for (const CheckResult& check : checks) {
    const auto& measurement = check.observation.measurement;
    if (!measurement || measurement->series.empty() || measurement->samples.empty()) continue;
    const auto as_rate = [&](double value) {
      return convert(value, measurement->unit, model::Unit::gigabytes_per_second, measurement->bytes);
    };
    const model::Sample sample = typical(*measurement);
    CurvePoint point{.check = check.info.id, .bytes = measurement->bytes, .wall = as_rate(sample.value)};
    if (sample.event_value) point.event = as_rate(*sample.event_value);
    if (sample.host_ratio) point.host_copy = point.wall / *sample.host_ratio;
    curves[measurement->series].push_back(point);
  }
  for (auto& [series, curve] : curves) std::ranges::sort(curve, {}, &CurvePoint::bytes);
  return curves;
}

std::vector<Cliff> find_cliffs(const std::string& series, const std::vector<CurvePoint>& curve) {
  std::vector<Cliff> cliffs;
  std::size_t foot_of_last = 0;
  for (std::size_t to = 1; to < curve.size(); ++to) {
    for (std::size_t from = to; from-- > foot_of_last && curve[to].bytes <= kSteepness * curve[from].bytes;) {
      if (const auto cliff = cliff_between(series, curve[from], curve[to])) {
        cliffs.push_back(*cliff);
        foot_of_last = to;
      }
    }
  }
  return cliffs;
}

std::vector<Cliff> find_cliffs(const std::vector<CheckResult>& checks) {
  std::vector<Cliff> cliffs;
  for (const auto& [series, curve] : series_of(checks)) {
    std::ranges::copy(find_cliffs(series, curve), std::back_inserter(cliffs));
  }
  return cliffs;
}

std::string describe(const Cliff& cliff) {
  constexpr std::array kWhose{"in the events only: the wall clock shows no such fall",
                              "shared with the host's own memcpy", "the driver's: the host's memcpy has no such fall"};
  return fmt::format("{}: falls above {}, from {} to {} GB/s at {}; {}", cliff.series, format_bytes(cliff.from_bytes),
                     format_number(cliff.from_rate), format_number(cliff.to_rate), format_bytes(cliff.to_bytes),
                     kWhose.at(static_cast<std::size_t>(cliff.kind)));
}

}  // namespace clgate::judge
