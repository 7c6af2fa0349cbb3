#pragma once

#include <string>
#include <vector>

#include "fleet/digest.hpp"

namespace clgate::fleet {

struct FleetCard {
  const std::string* host = nullptr;
  const CardDigest* digest = nullptr;
};

/// The curves and links that are slower than those of the other cards of the same key and host class, in the order of
/// the cards and for each card the worst first. docs/fleets.md gives the main rules.
std::vector<model::Outlier> find_outliers(const std::vector<FleetCard>& cards);

}  // namespace clgate::fleet
