#pragma once

#include <vector>

#include "judge/known_failures.hpp"
#include "model/results.hpp"
#include "runner/workers.hpp"

namespace clgate::runner {

/// Replays each failure of a sequence that the baseline has accepted, to see whether the bug is still there.
std::vector<model::CheckResult> run_probes(Workers& workers, protocol::Job job, const judge::KnownFailures& known);

}  // namespace clgate::runner
