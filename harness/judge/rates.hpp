#pragma once

// The verdicts on a device's rates.

#include <set>
#include <string>

#include "baseline/baseline.hpp"
#include "judge/points.hpp"
#include "judge/policy.hpp"
#include "model/results.hpp"

namespace clgate::judge {

/// What the checks of kind "rate" measured.
Measurements rates_in(const model::DeviceResult& result);

/// Judges those of `measurements` that the host class has, and sets the curves and stories of `result`. Returns the
/// checks that another process could settle.
std::set<std::string> judge_rates(model::DeviceResult& result, const Measurements& measurements,
                                  const baseline::HostClass& host, const baseline::Baseline& file,
                                  const model::Options& options, const Policy& policy);

/// What the stored rate has lost since its best.
double loss_since_best(const baseline::StoredRate& stored);

/// "46.2 GB/s (46.9 GB/s by events)"
std::string describe(const model::Measurement& measurement);

}  // namespace clgate::judge
