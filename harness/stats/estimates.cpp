#include "stats/estimates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clgate::stats {
namespace {

constexpr std::size_t kFewestToTrim = 5;

std::vector<double> winsorised(std::vector<double> values) {
  if (values.size() < kFewestToTrim) return values;
  std::ranges::sort(values);
  values.front() = values[1];
  values.back() = values[values.size() - 2];
  return values;
}

}  // namespace

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double standard_deviation(const std::vector<double>& values) {
  if (values.size() < 2) return 0;
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

double robust_spread(const std::vector<double>& values) {
  // Pulling two values in narrows the spread; Tukey and McLaughlin's factor makes up for it.
  const auto count = static_cast<double>(values.size());
  return standard_deviation(winsorised(values)) * (values.size() < kFewestToTrim ? 1 : (count - 1) / (count - 3));
}

}  // namespace clgate::stats
