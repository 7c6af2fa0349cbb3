#pragma once

// What `clgate health` judges afresh each time. latches.hpp has the errors, which last.

#include <optional>
#include <string>
#include <vector>

#include "judge/reference.hpp"
#include "model/health.hpp"

namespace clgate::judge {

/// A card that no OpenCL driver offers.
struct Absence {
  std::optional<model::BusCard> on_bus;
  model::CardState state;
  bool should_be_offered = false;  ///< it has been before, or a card of its model is
  std::string obstacle;            ///< what in the environment may have kept a driver from offering it
};

model::HealthFinding judge_absence(const Absence& card);

/// Why a baseline cannot judge these rates of the card; empty if it can.
std::string why_unusable(const Reference& reference, const std::vector<std::string>& rates);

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
