#pragma once

#include "model/results.hpp"

namespace clgate::judge {

enum class Pairing {
  by_host,    ///< each card with itself: the same host, and the same PCI address
  by_device,  ///< whatever the hosts are called, provided that each side has only one
};

/// The new results, judged again with the old ones as their baseline. A card that has vanished fails.
/// Of `judging`, the tolerances, `strict` and `no_built_in` apply.
model::Results compare(const model::Results& old_results, model::Results new_results, const model::Judging& judging,
                       Pairing pairing);

}  // namespace clgate::judge
