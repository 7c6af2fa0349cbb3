#pragma once

#include <vector>

namespace clgate::stats {

// Each needs at least one value.

double mean(const std::vector<double>& values);
double median(std::vector<double> values);

/// Of a sample; 0 for a single value.
double standard_deviation(const std::vector<double>& values);

}  // namespace clgate::stats
