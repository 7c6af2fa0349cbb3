#pragma once

// What a check's result adds to a reference, whether that is a baseline or stands for old results.

#include <optional>
#include <string>
#include <utility>

#include "judge/known_failures.hpp"
#include "model/results.hpp"

namespace clgate::judge {

/// The known failure that the result adds, with its id: a built-in one that it met, or else its own failure if there is
/// a `reason` to accept that. What takes the device down is not run again.
std::optional<std::pair<std::string, baseline::KnownFailure>> entry_to_add(const model::CheckResult& check,
                                                                           const KnownFailures& known,
                                                                           const std::string& reason);

/// Whether the result shows that the device supports the check.
bool has_run(const model::CheckResult& check);

/// Whether a trait is stored with its host class.
bool is_per_host(const model::CheckInfo& check, const model::Trait& trait);

baseline::StoredTrait to_store(const model::Trait& trait);

}  // namespace clgate::judge
