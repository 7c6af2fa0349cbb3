#pragma once

// The two checks that a .seq file in the user's folder can be.

#include "protocol/own_checks.hpp"

namespace clgate::memory {

/// Runs the file's commands, or those that the job gives in their place, against the model.
void check_own_sequence(const sequence::SequenceFile& file);

void time_own_sequence(const protocol::OwnCheck& own);

}  // namespace clgate::memory
