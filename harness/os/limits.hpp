#pragma once

// What this process's environment denies it and its children, which can make a sound driver fail.

#include <cstdint>
#include <optional>
#include <string>

namespace clgate::os {

/// The bytes of address space that a process has mapped; 0 if it is gone.
std::uint64_t address_space(int pid);

/// What `ulimit -v` and `ulimit -d` leave to this process; nothing if neither is set.
std::optional<std::uint64_t> address_space_left();

/// In words, the first limit that is too tight for a driver in a process that has mapped this much, or the full disk
/// that it needs; else empty.
std::string tight_limit(std::uint64_t address_space);

/// In words, why drivers cannot keep their compiled kernels; empty if they can.
std::string unwritable_cache();

}  // namespace clgate::os
