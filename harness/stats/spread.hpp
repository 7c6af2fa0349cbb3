#pragma once

#include <vector>

namespace clgate::stats {

/// The spread between processes for each of several figures that should be about as noisy as each other, such as the
/// rates of one size. A few processes can agree by luck, so no figure is taken for steadier than its group.
std::vector<double> pooled_spreads(const std::vector<std::vector<double>>& logarithms);

}  // namespace clgate::stats
