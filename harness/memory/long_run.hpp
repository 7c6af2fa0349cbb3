#pragma once

// A long run of blocking transfers, for the costs that the median of a few does not show.

#include "memory/words.hpp"

namespace clgate::memory {

using model::Aspect;

/// Records one aspect of a run of reads or writes. The aspects of a process share one run of each kind and size.
void record_long_run(Operation operation, HostSide side, std::size_t size, Aspect aspect);

}  // namespace clgate::memory
