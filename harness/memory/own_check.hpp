#pragma once

#include "protocol/own_checks.hpp"

namespace clgate::memory {

/// The body of a check from the user's folder.
void run_own_check(const protocol::OwnCheck& own);

}  // namespace clgate::memory
