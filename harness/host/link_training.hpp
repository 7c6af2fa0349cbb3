#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/device.hpp"

namespace clgate::host {

/// In what way `actual` is below `best`: "speed", "width", "speed and width", or empty if it is not.
std::string link_shortfall(const model::Link& actual, const model::Link& best);

/// The fastest of up to `readings` links that `read` gives. A link takes a moment to leave its idle state, so the
/// readings go on until one has no shortfall.
std::optional<model::Link> fastest_link(const std::function<std::optional<model::Link>()>& read,
                                        const model::Link& best, int readings);

}  // namespace clgate::host
