#pragma once

#include <cstdint>

namespace clgate::os {

/// Gives the allocator's free pages back to the kernel, so that the resident set shows only what is in use.
void trim_heap();

/// A larger block always gets new pages.
inline constexpr int kLargestOnHeap = 32 << 20;

/// Leaves so many free bytes in the heap that have their pages already. From then on the allocator gives no page back,
/// which cannot be undone.
void warm_heap(std::uint64_t bytes);

/// Bytes that the allocator has handed out and not got back, touched or not.
std::uint64_t heap_in_use();

/// Whether heap_in_use() follows malloc, as it does not if a program brings its own.
bool heap_is_counted();

}  // namespace clgate::os
