#pragma once

// How a card's stored state follows what is read. An error is latched until the driver shows that the card was reset,
// the node restarts, or an operator clears it. Each function needs a reading that is newer than the state.

#include <string>
#include <vector>

#include "model/health.hpp"

namespace clgate::judge {

/// When a reading is taken.
struct Moment {
  std::string check;   ///< when its check began, as UTC
  double seconds = 0;  ///< since 1970
  double uptime = 0;
};

/// The error of a card that is missing. It outlasts a restart, and ends when a driver offers the card.
model::HealthFinding missing(std::string text = "the card has vanished\nif it was taken out, name it with --clear");

/// Takes note of a restart, adds the cards of the bus, and latches the errors in the part of the log that is new.
/// Returns the other lines of that part.
std::vector<model::KernelLine> take_survey(model::NodeHealth& node, const model::Survey& survey, const Moment& now);

/// Latches and releases errors, and stores the counts. Returns notes. `was_slowed` says that the hardware slowed the
/// card in this check's last reading too.
std::vector<model::HealthFinding> take_state(model::CardHealth& card, const model::CardState& state, const Moment& now,
                                             bool was_slowed = false);

/// Stores what a driver says that the card is. If it has taken the place of another, it sheds that one's errors:
/// those that were latched `earlier` than this check, and those that rest on that one's counts.
void take_device(model::CardHealth& card, const model::DeviceInfo& device,
                 const std::vector<model::HealthFinding>& earlier, const Moment& now);

/// An error that is latched already keeps its text, unless it now calls for more. It may have come again after a reset.
void latch(model::CardHealth& card, model::HealthFinding error, const Moment& now);

}  // namespace clgate::judge
