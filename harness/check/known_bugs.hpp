#pragma once

// What a check does about the known bugs of its driver: it keeps from harm, stops, works around, or says what it met.

#include <string>

#include "protocol/call.hpp"
#include "sequence/features.hpp"

namespace clgate::check {

/// Whether meet() has anything to look for.
bool watches_features();

/// Gives this feature to all that the check does from here on.
void add_feature(std::string_view feature);

/// The check is about to use these features. That ends it as not run if they are harmful, or if a bug stops checks at
/// them. Otherwise the parent is told of each bug that they may set off. enqueue() calls this for each command.
void meet(sequence::Features features);

/// Whether the check should go another way than that of a feature, since the driver may have a bug there.
bool works_around(const std::string& feature);

/// Whether the check has met a bug that was shown in this run, and that fails checks with this signature. It need then
/// not wait long to be sure of such a failure.
bool expects(const std::string& signature);

/// The same, even if the reference saw this check pass.
bool was_shown(const std::string& signature);

/// Whether this entry of a known failure's `avoid` ends the check.
bool stops_at(const std::string& entry);

/// Ends the check as not run, because of that entry.
[[noreturn]] void stop_at(const std::string& entry);

/// Ends the check if the call is harmful. Each command of a check comes here first, however it is made,
/// but for the timed repeats of one that has.
void keep_from_harm(const protocol::Call& call);

/// Whether the check that has just ended may have damaged this process.
bool may_have_damaged_process();

}  // namespace clgate::check
