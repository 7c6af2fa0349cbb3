#include "model/device.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdio>

namespace clgate::model {

double capacity_of(const Link& link) {
  // Generations 1 and 2 encode 8 bits in 10, and 3 to 5 encode 128 in 130. Later ones have no line code.
  const int generation = link.generation;
  const double gigatransfers = generation <= 2 ? 2.5 * generation : std::ldexp(1.0, generation);
  const double payload = generation <= 2 ? 0.8 : generation <= 5 ? 128.0 / 130 : 1.0;
  return gigatransfers * payload * link.width / 8;
}

std::string describe(const Link& link) { return fmt::format("Gen{} x{}", link.generation, link.width); }

std::optional<Link> parse_link(const std::string& description) {
  Link link;
  if (std::sscanf(description.c_str(), "Gen%2d x%2d", &link.generation, &link.width) != 2) return std::nullopt;
  return link;
}

std::string driver_of(const DeviceInfo& device) {
  return device.driver_version + (device.fingerprint.empty() ? "" : fmt::format(" (build {})", device.fingerprint));
}

}  // namespace clgate::model
