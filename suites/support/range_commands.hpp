#pragma once

// Each command that names a range of a buffer, for checks that expect a refusal. The range need not be valid.

#include <array>

#include "check/check.hpp"

namespace clgate::suites {

enum class RangeCommand {
  read,
  write,
  read_rect,
  write_rect,
  fill,
  copy_from,
  copy_to,
  copy_rect_from,
  copy_rect_to,
  map
};
constexpr auto names_of(RangeCommand) {
  return std::array{"Read",     "Write",  "ReadRect",     "WriteRect",  "Fill",
                    "CopyFrom", "CopyTo", "CopyRectFrom", "CopyRectTo", "Map"};
}

inline constexpr Invalid kBeyondEnd{"a range beyond the end of its buffer", CL_INVALID_VALUE};

/// Whether the worker's queue refuses it. The other side of a transfer or a copy is always large enough.
testing::AssertionResult is_refused(const Invalid& invalid, RangeCommand command, const cl::Buffer& buffer,
                                    Range range);

}  // namespace clgate::suites
