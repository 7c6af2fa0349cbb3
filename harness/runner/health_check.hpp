#pragma once

#include "model/health.hpp"
#include "model/options.hpp"
#include "runner/workers.hpp"

namespace clgate::runner {

/// Checks all selected cards at once; if none is selected, all but CPU devices. `workers` must end by themselves at the
/// deadline. `last` is the node's earlier check, or empty. Whatever goes wrong becomes a finding.
model::NodeHealth check_node(Workers& workers, const model::Options& options, double deadline_seconds,
                             const model::NodeHealth& last);

}  // namespace clgate::runner
