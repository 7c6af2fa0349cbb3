#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sequence/command.hpp"

namespace clgate::sequence {

/// Bytes that follow from a formula, so that the model needs no copy of a buffer: byte i is that of pattern `seed` at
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
  Size last = 0;
};

/// Looks at the last bytes first, since a call that returned early has not written those yet.
std::optional<Difference> compare(const Run& run, const std::uint8_t* bytes);

/// What every byte of a stretch of memory must be, or that it is undefined.
class Contents {
 public:
  explicit Contents(const Run& whole) : runs_{{0, whole}} {}

  std::vector<Run> get(Size offset, Size size) const;
  void put(Size offset, const std::vector<Run>& runs);

 private:
  void cut_at(Size offset);

  std::map<Size, Run> runs_;  ///< by offset, without gaps
};

}  // namespace clgate::sequence
