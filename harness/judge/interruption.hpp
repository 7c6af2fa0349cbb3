#pragma once

// The verdicts of a run that never finished, from its journal.

#include "model/journal.hpp"

namespace clgate::judge {

/// The error of the check that this worker was running.
model::CheckResult culprit_of(const model::Journal& journal, const model::Journal::Worker& worker);

/// Each check once, with the culprits, and the problem that the run has not finished.
model::HostRun interrupted_run(const model::Journal& journal);

}  // namespace clgate::judge
