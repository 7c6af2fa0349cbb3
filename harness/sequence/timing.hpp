#pragma once

// How long a sequence takes, with each command counted as often as its `times` says.

#include "sequence/execute.hpp"

namespace clgate::sequence {

/// Follows the plan, and gives the seconds that its calls and waits took. Throws the observation of what went wrong.
/// The plan must have no gated command.
double time_of(Plan plan, Driver& driver);

/// What such a time stands for: so many operations of this size.
struct Load {
  Size bytes = 0;
  double operations = 0;
  bool has_pageable_memory = false;
};

/// The size is the one in which the usual byte moves. If most of the time must go to commands that move next to
/// nothing, it is that of the mean command. A map moves bytes only if `maps_copy`.
Load load_of(const Sequence& sequence, bool maps_copy);

}  // namespace clgate::sequence
