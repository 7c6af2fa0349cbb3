#pragma once

#include <vector>

namespace clgate::stats {

// Each needs at least one value.

double mean(const std::vector<double>& values);
double median(std::vector<double> values);

/// Of a sample; 0 for a single value.
double standard_deviation(const std::vector<double>& values);

/// The same, after the lowest and the highest of five or more values were each pulled in to its neighbour, so that one
/// wild process does not move it.
double robust_spread(const std::vector<double>& values);

}  // namespace clgate::stats
