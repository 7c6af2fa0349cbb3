#pragma once

// Pairs the cards of old results with those of new ones.

#include <vector>

#include "judge/reference.hpp"

namespace clgate::judge {

/// The cards of some runs. The results of one card are pooled.
struct CardsOfRuns {
  /// Unless `by_host`, the runs count as those of one host.
  CardsOfRuns(const std::vector<model::HostRun>& runs, bool by_host);

  std::vector<model::Card> cards;
  std::vector<std::vector<Source>> sources;  ///< of each card
};

/// The problem of a card that only the old side has.
model::Problem vanished(const model::DeviceInfo& device, const std::string& host);

/// The new runs, judged again with the old ones as their reference. Unless `by_host`, the names of the hosts do not
/// count if each side has only one. Of `judging`, the tolerances, `strict`, `no_built_in` and, for rerun lines,
/// `against_results` apply. `rates` counts those of the whole fleet, of which these may be some.
model::Results compare(const std::vector<model::HostRun>& old_runs, std::vector<model::HostRun> new_runs,
                       const model::Judging& judging, bool by_host, std::size_t rates);

}  // namespace clgate::judge
