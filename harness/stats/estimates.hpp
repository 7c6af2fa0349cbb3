#pragma once

#include <vector>

namespace clgate::stats {

// Each needs at least one value.

double mean(const std::vector<double>& values);
double median(std::vector<double> values);

/// The standard deviation of a sample, which is 0 for a single value. Of five or more values, the lowest and the
/// highest are first pulled in to their neighbours, so that one wild process does not move it.
double robust_spread(std::vector<double> values);

}  // namespace clgate::stats
