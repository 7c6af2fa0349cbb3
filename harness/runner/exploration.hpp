#pragma once

#include "model/results.hpp"
#include "runner/workers.hpp"

namespace clgate::runner {

/// Runs the Sequence suite on each selected device for `minutes`, with the options' seed and then the seeds after it.
/// A device's checks are its distinct failures, and one pass for each check that never failed. Reproducers go into
/// `out`. A stop signal ends the search as the time limit does, but leaves the run unfinished.
model::HostRun explore_host(Workers& workers, const model::Options& options, double minutes, const os::Path& out);

}  // namespace clgate::runner
