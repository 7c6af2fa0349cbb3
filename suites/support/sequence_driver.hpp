#pragma once

#include <optional>

#include "device/session.hpp"
#include "sequence/execute.hpp"

namespace clgate::suites {

/// Builds the kernels that the sequence needs, so that follow() spends no time on it.
void prepare(const sequence::Sequence& commands, device::Session& session);

/// Follows the plan on new queues in the session's context, and returns the first thing that went wrong.
std::optional<sequence::Failure> follow(const sequence::Plan& plan, device::Session& session);

}  // namespace clgate::suites
