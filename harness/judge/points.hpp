#pragma once

// Sets all rates of a device against their stored ones, or against those of the other driver of --against.

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "judge/estimate.hpp"
#include "model/options.hpp"

namespace clgate::judge {

using Measurements = std::map<std::string, model::Measurement>;
using StoredRates = std::map<std::string, baseline::StoredRate>;

/// One size of a curve. It points into the measurements and the stored rates.
struct Point {
  const std::string* id;
  const model::Measurement* measurement;
  const baseline::StoredRate* stored;
  double reference = 0;   ///< the stored value or the other driver's, in the measurement's unit
  bool overhead = false;  ///< it has that tolerance; by the reference, so that a slowdown cannot change it
  stats::Loss loss;
  double tolerance_percent = 0;

  double tolerance() const { return stats::loss_of(tolerance_percent / 100); }
  model::Aspect aspect() const { return measurement->curve.aspect; }

  /// Whether it is the usual time of a short command. All of those are one curve.
  bool is_short() const { return overhead && aspect() == model::Aspect::median; }
  std::optional<model::Curve> curve() const { return is_short() ? std::nullopt : std::optional(measurement->curve); }
};

struct Compared {
  std::vector<Point> points;
  std::optional<double> copy;  ///< the median loss of the host's copy beside the bandwidths
};

/// A point for each measurement that has a stored rate, with no tolerance yet.
Compared set_against(const Measurements& measurements, const StoredRates& stored, Conditions conditions = {});

inline constexpr double kDefaultTolerancePercent = 10;
inline constexpr double kDefaultOverheadTolerancePercent = 50;

/// In percent. Unless it is set, a later choice applies.
struct Tolerances {
  std::optional<double> bandwidth;
  std::optional<double> overhead;
};

/// Those of the host class, which may be null, and else those of the file.
Tolerances tolerances_of(const baseline::Baseline& file, const baseline::HostClass* host);

/// Gives each point its tolerance: the option's, else the rate's own, else the stored one, else the default. By default
/// overhead never has a narrower tolerance than a bandwidth.
void set_tolerances(std::vector<Point>& points, const model::Judging& judging, const Tolerances& stored);

/// Rates with one key are alike in their noise. A lone figure, such as a kernel's rate, is unlike those of a sweep.
inline auto noise_key(const model::Measurement& measurement) {
  return std::tuple(measurement.bytes, measurement.host_bound, measurement.series.empty(), measurement.curve.aspect);
}
using NoiseKey = decltype(noise_key(model::Measurement()));

}  // namespace clgate::judge
