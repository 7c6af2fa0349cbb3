#pragma once

#include "memory/words.hpp"
#include "sequence/execute.hpp"

namespace clgate::memory {

enum class Objects { buffers, all };

/// What all devices of the session can do, less what their known failures avoid.
sequence::Capabilities capabilities_of(const Session& on, Objects objects);

/// Builds the kernels that the sequence needs, so that failure_of() spends no time on it.
void prepare(const sequence::Sequence& commands);

/// Skips the check unless the device has the formats and the sizes of the sequence's images.
void require_images(const sequence::Sequence& commands);

/// As sequence::time_of(), on new queues.
double time_of(const sequence::Plan& plan);

/// Follows the plan on new queues in the current session's context, and returns the first thing that went wrong.
std::optional<model::Observation> failure_of(const sequence::Plan& plan);

}  // namespace clgate::memory
