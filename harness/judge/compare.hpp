#pragma once

#include "judge/update.hpp"
#include "model/results.hpp"

namespace clgate::judge {

enum class Pairing {
  by_host,    ///< each card with itself: the same host, and the same PCI address
  by_device,  ///< whatever the hosts are called, provided that each side has only one
};

/// The new results, judged again with the old ones as their baseline. A card that has vanished fails.
/// Of `judging`, the tolerances, `strict`, `no_built_in` and, for rerun lines, `against_results` apply. Either way, a
/// card whose UUID is unique is paired by that. `rates_of_fleet` counts those of all hosts, if these are only some.
model::Results compare(const model::Results& old_results, model::Results new_results, const model::Judging& judging,
                       Pairing pairing, std::size_t rates_of_fleet = 0);

/// The one host class of a baseline that stands for old results.
inline constexpr const char* kComparedClass = "compared";

/// What the old runs of one card saw, with their failures as known ones.
baseline::Baseline baseline_from(const std::vector<Source>& sources, bool no_built_in);

/// For a card that was judged against such a baseline: a fix passes, and so does a feature that is new.
void conclude_comparison(model::DeviceResult& device, const model::HostRun& run, const std::vector<Source>& old);

}  // namespace clgate::judge
