#pragma once

#include <cstdint>
#include <optional>

#include "sequence/command.hpp"

namespace clgate::sequence {

/// Bytes told by a formula, so that the model needs no copy of a buffer: byte i is that of pattern `seed` at
/// `start + i`, plus `added`. With a period, that index wraps around.
struct Run {
  Size size = 0;
  Id seed = 0;  ///< 0 for bytes that are undefined
  Size start = 0;
  Size period = 0;
  std::uint8_t added = 0;

  bool operator==(const Run&) const = default;
};

Run part_of(Run run, Size offset, Size size);

void store(const Run& run, std::uint8_t* target);

struct Difference {
  Size count = 0;
  Size first = 0;
  std::uint8_t expected = 0;  ///< at `first`, as is the next
  std::uint8_t actual = 0;
};

/// Looks at the last bytes first, since a call that returned early has not written those yet.
std::optional<Difference> compare(const Run& run, const std::uint8_t* bytes);

}  // namespace clgate::sequence
