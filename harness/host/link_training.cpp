#include "host/link_training.hpp"

#include <algorithm>

namespace clgate::host {

std::string link_shortfall(const model::Link& actual, const model::Link& best) {
  const bool narrower = actual.width < best.width;
  if (actual.generation < best.generation) return narrower ? "speed and width" : "speed";
  return narrower ? "width" : "";
}

model::Link link_to_expect(const model::Link& actual, const model::Link& best, bool is_slot_in_sight,
                           const std::optional<model::Link>& twin) {
  return is_slot_in_sight ? best : model::Link{best.generation, std::max(actual.width, twin.value_or(actual).width)};
}

std::optional<model::Link> fastest_link(const std::function<std::optional<model::Link>()>& read,
                                        const model::Link& best, int readings) {
  std::optional<model::Link> fastest;
  for (int reading = 0; reading < readings; ++reading) {
    const auto link = read();
    if (!link) continue;
    if (link_shortfall(*link, best).empty()) return link;
    if (!fastest || capacity_of(*link) > capacity_of(*fastest)) fastest = link;
  }
  return fastest;
}

}  // namespace clgate::host
