#pragma once

#include "baseline/baseline.hpp"
#include "judge/points.hpp"
#include "model/options.hpp"

namespace clgate::judge {

/// Gives each point its tolerance: the option's, else the rate's own, else its host class's, else the file's, else the
/// default. Overhead has options and keys of its own, and by default never a narrower tolerance than a bandwidth.
void set_tolerances(std::vector<Point>& points, const model::Judging& judging, const baseline::HostClass& host,
                    const baseline::Baseline& file);

}  // namespace clgate::judge
