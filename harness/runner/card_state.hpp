#pragma once

#include "model/results.hpp"
#include "runner/workers.hpp"

namespace clgate::runner {

/// Gives each red check, as facts, the card's error counts that are not zero and the kernel's lines about it since
/// `steady_seconds`.
void add_card_state_to_failures(Workers& workers, model::DeviceResult& result, double steady_seconds);

}  // namespace clgate::runner
