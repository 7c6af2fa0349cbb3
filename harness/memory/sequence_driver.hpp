#pragma once

#include <optional>

#include "sequence/execute.hpp"

namespace clgate::memory {

/// Builds the kernels that the sequence needs, so that follow() spends no time on it.
void prepare(const sequence::Sequence& commands);

/// Follows the plan on new queues in the current session's context, and returns the first thing that went wrong.
std::optional<sequence::Failure> follow(const sequence::Plan& plan);

}  // namespace clgate::memory
