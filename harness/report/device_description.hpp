#pragma once

// What one card is like, as `clgate describe` and the HTML page show it.

#include <string>
#include <vector>

#include "judge/cliffs.hpp"
#include "report/outline.hpp"

namespace clgate::report {

struct SeriesPoint {
  judge::CurvePoint rates;
  const model::CheckResult& check;
  const model::Measurement& measurement;
};

struct Series {
  std::string name;
  std::vector<SeriesPoint> points;  ///< in order of size
  std::vector<model::Cliff> cliffs;
};

std::vector<Series> series_of(const model::DeviceResult& result);

Section identity_of(const Card& card);
Section traits_of(const model::DeviceResult& result);
Section table_of(const Series& series);
Section lone_measurements_of(const model::DeviceResult& result);
Section verdicts_of_curves(const model::DeviceResult& result);
Section cliffs_of(const model::DeviceResult& result);

}  // namespace clgate::report
