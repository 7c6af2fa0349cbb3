#pragma once

// What a check's result adds to a reference, whether that is a baseline or stands for old results.

#include <string>
#include <utility>
#include <vector>

#include "judge/known_failures.hpp"
#include "model/results.hpp"

namespace clgate::judge {

using Entries = std::vector<std::pair<std::string, baseline::KnownFailure>>;

/// The known failures that a card's results add, with their ids: the built-in ones that it met, and its other failures
/// if there is a `reason` to accept those. What takes the device down is not run again.
Entries entries_to_add(const model::DeviceResult& result, const KnownFailures& known, const std::string& reason);

/// An entry for all cases of each check in which a listed case has passed, and another still fails in its way. On an
/// unchanged driver that is a race, which strikes other cases in each run.
Entries races_in(const model::DeviceResult& result, const KnownFailures& known);

/// "Suite.Check/*", or the id itself if it has no case.
std::string all_cases_of(const std::string& id);

/// The id under which a failure is listed.
std::string id_of_entry(const model::CheckResult& failed);

/// Whether an entry of the reference names a probe, and that no longer shows it.
bool is_outdated(const KnownBug& stored);

/// Adds to an entry what another one for its id knows. Nothing that it excused is lost.
void extend(baseline::KnownFailure& entry, const baseline::KnownFailure& more);

/// Whether the result shows that the device supports the check.
bool has_run(const model::CheckResult& check);

/// Whether a trait is stored with its host class.
bool is_per_host(const model::CheckInfo& check, const model::Trait& trait);

baseline::StoredTrait to_store(const model::Trait& trait);

}  // namespace clgate::judge
