#pragma once

// Rates that were measured on two drivers in turn. docs/statistics.md gives the reasoning.

#include <vector>

#include "judge/witness.hpp"

namespace clgate::judge {

/// Gives each point whose measurement has pairs the reference and the loss that those show, in place of the stored
/// rate's. False if there is no such point.
bool use_pairs(std::vector<Point>& points, const Circumstances& circumstances);

}  // namespace clgate::judge
