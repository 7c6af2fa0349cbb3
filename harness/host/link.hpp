#pragma once

#include <functional>
#include <optional>
#include <string>

#include "host/card.hpp"
#include "model/device.hpp"

namespace clgate::host {

struct LinkReport {
  std::optional<model::Link> link;
  std::string source;  ///< "NVML" or "sysfs"
  std::string reason;  ///< why there is no link
};

// An integrated GPU may report a link that its transfers never cross: do not ask about one.

/// The best link that card and slot allow. It serves as a ceiling, so if it might be too low, no link is given.
LinkReport best_link(const Card& card);

/// The link at this moment. Cards slow it down when idle, so ask under load.
LinkReport current_link(const Card& card);

/// Whether the port that the card is plugged in can be seen. A virtual machine often shows none, or a made-up one.
bool is_slot_in_sight(const std::string& pci_address, const os::Path& root = "/");

/// AMD's functions with these numbers, in the order in which ROCm offers them, which is that of the kernel's KFD nodes.
std::vector<std::string> addresses_in_any_domain(int bus, int device, int function, const os::Path& root = "/");

/// In what way `actual` is below `best`: "speed", "width", "speed and width", or empty if it is not.
std::string link_shortfall(const model::Link& actual, const model::Link& best);

/// The link that a card must reach. Clouds wire healthy cards with fewer lanes than they have, so with no slot in
/// sight, only a `twin` of the same model in the same host shows that lanes are missing.
model::Link link_to_expect(const model::Link& actual, const model::Link& best, bool is_slot_in_sight,
                           const std::optional<model::Link>& twin);

/// The fastest of up to `readings` links that `read` gives. A link takes a moment to leave its idle state, so the
/// readings go on until one has no shortfall.
std::optional<model::Link> fastest_link(const std::function<std::optional<model::Link>()>& read,
                                        const model::Link& best, int readings);

}  // namespace clgate::host
