#pragma once

// Which of a host class's recordings stands for a card. That goes by the host, and never by how fast its driver ran.

#include "judge/reference.hpp"

namespace clgate::judge {

/// What a recording calls a card: its UUID, or else its host.
std::string stored_name_of(const model::Card& card);

/// That name as the recording spells it; null if it does not list the card.
const std::string* find_card(const baseline::Recording& recording, const model::Card& card);

/// How far the host's own copy is from that of a recording, as a loss. It is infinite if they share no rate.
double distance_of_hosts(const Compared& compared);

/// For a card with no UUID to go by: whether the host's own copy has moved as far as hosts differ.
bool may_be_another_host(const Compared& compared, const model::DeviceInfo& device);

struct ChosenRecording {
  const baseline::Recording& recording;
  model::Cause other_host = model::Cause::none;  ///< if it is, or may be, of another host
  double allowance = 0;  ///< the loss that another host could account for: a smaller one is inconclusive, and not red
};

/// The recording that lists the card, or else the fastest of those that could be of its host. So an unlisted host
/// passes only if it keeps up with all of them, and fails only if it is slower than all. An empty one if the reference
/// has none.
ChosenRecording choose_recording(const Reference& reference, const model::Card& card, const Measurements& measurements);

/// The rates of that recording, unless it is another host's.
StoredRates earlier_rates(const Reference& reference, const model::Card& card, const Measurements& measurements);

}  // namespace clgate::judge
