#pragma once

#include <cstdint>

#include "sequence/command.hpp"

namespace clgate::sequence {

/// Sequence number `index` of `seed`: always valid, and the same on every machine. Most use buffers of a few KiB.
/// Each 16th goes up to 8 MiB and each 512th to 64 MiB, as far as the capabilities allow.
/// Throws Error if they leave out an unknown feature.
Sequence generate(std::uint64_t seed, std::uint64_t index, const Capabilities& capabilities);

}  // namespace clgate::sequence
