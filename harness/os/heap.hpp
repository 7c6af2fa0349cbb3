#pragma once

#include <cstdint>

namespace clgate::os {

/// Gives the allocator's free pages back to the kernel, so that the resident set shows only what is in use.
void trim_heap();

/// Bytes that the allocator has handed out and not got back, touched or not.
std::uint64_t heap_in_use();

}  // namespace clgate::os
