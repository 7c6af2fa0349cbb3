#include "stats/estimates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clgate::stats {

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double robust_spread(std::vector<double> values) {
  if (values.size() < 2) return 0;
  const bool is_trimmed = values.size() >= 5;
  if (is_trimmed) {
    std::ranges::sort(values);
    values.front() = values[1];
    values.back() = values[values.size() - 2];
  }
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  // Pulling two values in narrows the spread; Tukey and McLaughlin's factor makes up for it.
  const auto count = static_cast<double>(values.size());
  return std::sqrt(squares / (count - 1)) * (is_trimmed ? (count - 1) / (count - 3) : 1);
}

}  // namespace clgate::stats
