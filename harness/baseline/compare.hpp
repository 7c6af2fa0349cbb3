#pragma once

#include <optional>

#include "model/results.hpp"

namespace clgate::baseline {

enum class Pairing {
  by_host,    ///< each card with itself: the same host, and the same PCI address
  by_device,  ///< whatever the hosts are called, provided that each side has only one
};

/// The new results, judged again with the old ones as their baseline. A card that has vanished fails.
model::Results compare(const model::Results& old_results, model::Results new_results,
                       std::optional<double> tolerance_percent, Pairing pairing);

}  // namespace clgate::baseline
