#pragma once

// The ways in which a run with no failure may have checked too little to be called green.

#include <vector>

#include "model/results.hpp"

namespace clgate::judge {

/// A curve that could hide this much of a slowdown is inconclusive.
inline constexpr double kBlindShare = 0.25;

/// A strict run needs a verdict on each curve of reads and uploads, and on any other that looks much slower.
bool needs_verdict(const model::CurveResult& curve);

/// Without `strict`, only a failure that may not be the driver's and a host that has changed raise a doubt.
std::vector<model::Doubt> doubts_about(const model::DeviceResult& device, bool strict);

/// Whether a check got an answer to its own question. A known failure that keeps it from starting is none.
bool was_judged(const model::CheckResult& check);

}  // namespace clgate::judge
