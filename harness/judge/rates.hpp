#pragma once

// The verdicts on a device's rates.

#include <set>
#include <string>

#include "judge/hosts.hpp"
#include "judge/policy.hpp"

namespace clgate::judge {

/// What the checks of kind "rate" measured.
Measurements rates_in(const model::DeviceResult& result);

/// The same without the samples of the old side of --against.
Measurements rates_to_record(const model::DeviceResult& result);

/// Judges those of `measurements` that the recording has, and sets the curves and stories of `result`. Returns the
/// checks that another process could settle.
std::set<std::string> judge_rates(model::DeviceResult& result, const Measurements& measurements,
                                  const ChosenRecording& chosen, const Tolerances& tolerances,
                                  const model::Options& options, const Policy& policy);

/// What the stored rate has lost since its best.
double loss_since_best(const baseline::StoredRate& stored);

}  // namespace clgate::judge
