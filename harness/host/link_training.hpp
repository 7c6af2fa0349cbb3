#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/device.hpp"

namespace clgate::host {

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
