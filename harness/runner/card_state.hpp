#pragma once

#include "model/results.hpp"
#include "runner/workers.hpp"

namespace clgate::runner {

/// The bus and the kernel's log; nothing if they were not read in time.
std::optional<model::Survey> survey_node(Workers& workers, const model::Execution& execution);

struct Inspection {
  std::optional<model::CardState> state;  ///< as far as the worker came
  WorkerEnd end;
};

/// Reads the state of each device, all at once, so that one that hangs hides no other.
std::vector<Inspection> inspect_cards(Workers& workers, const model::Execution& execution,
                                      const std::vector<model::DeviceInfo>& devices);

/// Gives each red check, as facts, the card's error counts that are not zero and the kernel's lines about it since
/// `steady_seconds`.
void add_card_state_to_failures(Workers& workers, model::DeviceResult& result, double steady_seconds);

}  // namespace clgate::runner
