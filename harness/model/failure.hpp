#pragma once

#include <string>

#include "model/observation.hpp"

namespace clgate::model {

/// The signature of an invalid call that succeeded, and the start of that of one which gave the wrong error.
inline constexpr const char* kNotRefused = "not refused";
inline constexpr const char* kRefusedWith = "refused with ";

/// The signature of a check that a journal names as running.
inline constexpr const char* kRunEndedHere = "the run ended in this check";

/// The signature of a check that passes, and makes a later check of the same process fail.
inline constexpr const char* kDamagesProcess = "it damages the process";

/// In a known failure, this signature stands for any crash.
inline constexpr const char* kAnyCrash = "crash";

/// The topic of bytes that are not what they must be, until a call is found to blame.
inline constexpr const char* kWrongData = "wrong data";

bool has_failed(const Observation& observation);

/// The signature, less the place of a crash or a hang: that moves as a sequence shrinks.
std::string signature_without_place(const Observation& failure);

/// The same, but one for all crashes, since a damaged heap ends a process with any signal.
std::string kind_of(const Observation& failure);

/// Stands for a check that a known failure keeps from being run.
Observation not_run(const std::string& reason);

}  // namespace clgate::model
