#pragma once

// The ways in which a run with no failure may have checked too little to be called green.

#include <string>
#include <vector>

#include "model/results.hpp"

namespace clgate::model {

/// A curve that could hide this much of a slowdown is inconclusive.
inline constexpr double kBlindShare = 0.25;

/// Without `strict`, the only doubt is a failure that may not be the driver's.
std::vector<Doubt> doubts_about(const DeviceResult& device, bool strict);

/// Whether a check got an answer to its own question. A known failure that keeps it from starting is none.
bool was_judged(const CheckResult& check);

}  // namespace clgate::model
