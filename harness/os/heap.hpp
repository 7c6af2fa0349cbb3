#pragma once

#include <cstdint>

namespace clgate::os {

/// Gives the allocator's free pages back to the kernel, so that the resident set shows only what is in use.
void trim_heap();

/// Bytes that the allocator has handed out and not got back, touched or not.
std::uint64_t heap_in_use();

/// Whether heap_in_use() follows malloc, as it does not if a program brings its own.
bool heap_is_counted();

}  // namespace clgate::os
