#pragma once

#include <functional>

#include "memory/memory_use.hpp"

namespace clgate::memory {

inline constexpr std::int64_t kLeakRounds = 2048;

/// Repeats `round`, which watches the memory objects that it makes and leaves nothing behind, and ends the check if
/// memory keeps growing. A pool that fills, or an allocator that takes one more block, grows for a while and stops.
void assert_memory_levels_off(const std::function<void(Destructors&)>& round);

/// The same for the C library's heap alone, whose count is exact enough to show 16 bytes a round.
/// It must do so before a stretch of `most_rounds` has passed.
void assert_heap_levels_off(const std::function<void(Destructors&)>& round, std::int64_t most_rounds = kLeakRounds);

/// Whether the C library's heap is the one in use.
bool can_watch_heap();

/// A round in which an object is made, written, read and released.
void use_new_object(ObjectKind kind, std::size_t size, Placement placement, Destructors& destructors);

}  // namespace clgate::memory
