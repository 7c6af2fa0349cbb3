#pragma once

#include <vector>

namespace clgate::stats {

/// The spread between processes for each of several figures that should be about as noisy as each other, such as the
/// rates of one size. A few processes can agree by luck, so no figure is taken for steadier than its group.
/// `prior` is what is assumed of the group before any process has been seen.
std::vector<double> pooled_spreads(const std::vector<std::vector<double>>& logarithms, double prior);

}  // namespace clgate::stats
