#include "stats/critical_value.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>

namespace clgate::stats {

double critical_value(std::size_t rates) {
  // The chance that noise alone carries any rate this far. The tolerance must be passed too, so alarms are far rarer.
  constexpr double kChance = 0.01;
  // Real noise has heavier tails than a normal curve.
  constexpr double kDegreesOfFreedom = 30;
  // People run a narrow filter many times over.
  constexpr std::size_t kFewestRates = 10;
  const double tail = kChance / static_cast<double>(std::max(rates, kFewestRates));
  return quantile(complement(boost::math::students_t(kDegreesOfFreedom), tail));
}

}  // namespace clgate::stats
