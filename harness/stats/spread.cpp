#include "stats/spread.hpp"

#include <algorithm>
#include <cmath>

#include "stats/estimates.hpp"

namespace clgate::stats {
namespace {

/// How many processes the prior is worth.
constexpr double kPriorWeight = 1;

}  // namespace

std::vector<double> pooled_spreads(const std::vector<std::vector<double>>& logarithms, double prior) {
  std::vector<double> spreads(logarithms.size());
  std::vector<double> known;
  double degrees_of_freedom = 0;
  for (std::size_t index = 0; index < spreads.size(); ++index) {
    if (logarithms[index].size() < 2) continue;
    spreads[index] = robust_spread(logarithms[index]);
    known.push_back(spreads[index]);
    degrees_of_freedom += static_cast<double>(logarithms[index].size() - 1);
  }
  const double usual = known.empty() ? 0 : median(known);
  const double floor = std::sqrt((degrees_of_freedom * usual * usual + kPriorWeight * prior * prior) /
                                 (degrees_of_freedom + kPriorWeight));
  for (double& spread : spreads) spread = std::max(spread, floor);
  return spreads;
}

}  // namespace clgate::stats
