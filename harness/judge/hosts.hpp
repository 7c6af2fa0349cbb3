#pragma once

// Which of a host class's recordings a card is judged against.

#include "baseline/baseline.hpp"
#include "judge/points.hpp"
#include "model/device.hpp"

namespace clgate::judge {

/// How unlike a recording these measurements are, in their rates and in the host's copy. 0 is the same.
double distance_between(const Measurements& measurements, const StoredRates& stored);

/// Whether they are as close to a recording as another run of its own host would be.
bool are_alike(const Measurements& measurements, const StoredRates& stored);

/// For a card with no UUID to go by: whether the host's own copy has moved as far as hosts differ.
bool may_be_another_host(const Compared& compared, const model::DeviceInfo& device);

struct Reference {
  const baseline::Recording* recording;
  bool knows_card = false;
  bool is_of_other_cards = false;  ///< neither holds if the card, or the whole class, has no UUID
};

/// The recording that lists the card, or else the most alike.
Reference reference_for(const model::DeviceInfo& device, const Measurements& measurements,
                        const baseline::HostClass& host);

/// The rates of that recording, unless it is of other cards.
const StoredRates& earlier_rates_of(const model::DeviceInfo& device, const Measurements& measurements,
                                    const baseline::HostClass& host);

}  // namespace clgate::judge
