#pragma once

#include <cstdint>
#include <limits>

#include "check/assertions.hpp"

namespace clgate::check {

/// Bytes that are not what they should be, and what else they might be.
struct Mismatch {
  model::ConstBytes actual;
  model::ConstBytes expected;
  std::size_t position = 0;  ///< of the first byte, in its buffer and its pattern
  std::size_t changed_begin = 0;
  std::size_t changed_end = std::numeric_limits<std::size_t>::max();
  std::uint32_t stream = 0;  ///< with `rounds`, the patterns that the check has used
  std::uint32_t rounds = 0;
};

/// The failure, with the first bad offset, how many bytes differ, and what they look like.
Assertion diagnose(const Mismatch& mismatch);

}  // namespace clgate::check
