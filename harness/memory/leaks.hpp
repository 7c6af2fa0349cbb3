#pragma once

#include <functional>

#include "memory/memory_use.hpp"

namespace clgate::memory {

/// Repeats `round`, which watches the memory objects that it makes and leaves nothing behind, and ends the check if
/// memory keeps growing. A pool that fills, or an allocator that takes one more block, grows for a while and stops.
void assert_memory_levels_off(const std::function<void(Destructors&)>& round);

}  // namespace clgate::memory
