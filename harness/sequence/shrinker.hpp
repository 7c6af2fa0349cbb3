#pragma once

#include <chrono>
#include <functional>

#include "sequence/command.hpp"

namespace clgate::sequence {

using Fails = std::function<bool(const Sequence&)>;
using Deadline = std::chrono::steady_clock::time_point;

/// The simplest failing sequence found by the deadline: fewer commands first, then plainer flags and smaller numbers.
/// `fails` only sees valid sequences, each once. `failing` must be valid, and is not run again.
Sequence shrink(const Sequence& failing, const Capabilities& capabilities, const Fails& fails, Deadline deadline);

}  // namespace clgate::sequence
