#pragma once

// From the processes of one or more runs to the rates that a baseline stores.

#include <set>
#include <vector>

#include "judge/points.hpp"

namespace clgate::judge {

/// Fewer processes than this say little about a spread. An update measures until it has as many undisturbed ones.
inline constexpr std::size_t kFewestForSpread = 5;
inline constexpr std::size_t kMostProcessesOfUpdate = 10;

/// The processes of a run, by number, in which the host's own copy was far from what it was in the others, or much
/// slower than in `earlier`.
std::set<std::size_t> disturbed_processes(const Measurements& run, const StoredRates& earlier = {});

/// The most processes that any of its rates has.
std::size_t processes_in(const Measurements& run);

/// Leaves the disturbed processes out, if enough others remain. Returns how many were disturbed.
std::size_t drop_disturbed(Measurements& run, const StoredRates& earlier);

/// The processes of all runs together.
Measurements pooled(const std::vector<const Measurements*>& runs);

/// Each measurement as it would be stored, with spreads pooled within a size, and the drift between the runs.
StoredRates summarise(const std::vector<const Measurements*>& runs);

}  // namespace clgate::judge
