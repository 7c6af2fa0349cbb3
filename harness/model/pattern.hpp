#pragma once

#include <cstddef>
#include <cstdint>

#include "model/memory.hpp"

namespace clgate::model {

/// An endless run of test data: a function of the position, so it is never stored, least of all in the memory under
/// test. No byte is zero. Patterns of one stream whose rounds differ (modulo 128) differ in every byte.
/// The kernels in pattern.cl and sequence.cl, and script/support.c, compute the same.
struct Pattern {
  std::uint32_t stream = 0;
  std::uint32_t round = 0;

  std::byte at(std::uint64_t position) const;

  /// The first byte of `target` or `actual` stands at `position`.
  void write(Bytes target, std::uint64_t position = 0) const;
  bool matches(ConstBytes actual, std::uint64_t position = 0) const;

  /// What is XORed into each word.
  std::uint32_t mask() const { return (round % 128) * 0x02020202U; }
};

/// The first `size` of some bytes are those of `pattern` from `position` on.
struct Recognized {
  Pattern pattern;
  std::size_t position = 0;
  std::size_t size = 0;
};

/// The pattern that the bytes follow the longest; the size is 0 if they are too few to tell, or follow none.
Recognized recognize(ConstBytes bytes);

}  // namespace clgate::model
