#pragma once

#include <vector>

#include "runner/workers.hpp"
#include "judge/known_failures.hpp"
#include "model/results.hpp"

namespace clgate::runner {

/// Replays each failure of a sequence that the baseline has accepted, to see whether the bug is still there.
std::vector<model::CheckResult> run_probes(Workers& workers, Job job, const judge::KnownFailures& known);

}  // namespace clgate::runner
