#pragma once

// The rules of `clgate health`, which docs/health.md states.

#include <optional>
#include <string>
#include <vector>

#include "judge/reference.hpp"
#include "model/health.hpp"

namespace clgate::judge {

/// `last` is what an earlier check read `seconds_ago`, or null.
std::vector<model::HealthFinding> judge_state(const model::CardState& state, const model::CardState* last,
                                              double seconds_ago);

/// One pinned rate of a card, and what it can be held against.
struct PinnedRate {
  std::string id;
  model::Measurement measurement;  ///< with a sample for each try
  model::Card card;
  const Reference& reference;
  std::vector<double> of_other_cards;  ///< of the same model
  bool is_node_in_use = false;
};

/// Nothing if it holds.
std::optional<model::HealthFinding> judge_rate(const PinnedRate& rate);

/// In GB/s.
double best_of(const model::Measurement& measurement);

}  // namespace clgate::judge
