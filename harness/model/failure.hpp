#pragma once

#include <string>

#include "model/observation.hpp"

namespace clgate::model {

/// The signature of an invalid call that succeeded, and the start of that of one which gave the wrong error.
inline constexpr const char* kNotRefused = "not refused";
inline constexpr const char* kRefusedWith = "refused with ";

/// The signature of a check that a journal names as running.
inline constexpr const char* kRunEndedHere = "the run ended in this check";

/// The topic of bytes that are not what they must be, until a call is found to blame.
inline constexpr const char* kWrongData = "wrong data";

bool has_failed(const Observation& observation);

/// The signature, less the place of a crash or a hang: that moves as a sequence shrinks.
std::string signature_without_place(const Observation& failure);

/// Stands for a check that a known failure keeps from being run.
Observation not_run(const std::string& reason);

}  // namespace clgate::model
