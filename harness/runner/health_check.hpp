#pragma once

#include "model/health.hpp"
#include "model/options.hpp"
#include "runner/workers.hpp"

namespace clgate::runner {

struct HealthRequest {
  model::Options options;  ///< `out` is the folder of the state, and `judging.baselines` is empty unless it was named
  double deadline_seconds = 0;
  std::vector<std::string> to_clear;  ///< selectors of cards
};

/// Checks all cards that are meant, at once. `workers` must end by themselves at the deadline. Whatever goes wrong
/// becomes a finding.
model::NodeHealth check_node(Workers& workers, const HealthRequest& request);

}  // namespace clgate::runner
