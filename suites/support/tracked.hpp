#pragma once

// A buffer beside the bytes that it must hold.

#include <memory>

#include "check/check.hpp"

namespace clgate::suites {

struct Tracked {
  Range whole() const { return {0, expected.size()}; }
  Bytes expected_in(Range range) const { return expected.subspan(range.offset, range.size); }

  /// It shares the expected bytes with its parent.
  Tracked sub_buffer(Range range, cl_mem_flags flags = 0) const;

  /// Whether `actual` is what `range` must hold. If `changed` is given, damage outside it is named so.
  testing::AssertionResult matches(ConstBytes actual, Range range, std::optional<Range> changed = {}) const;

  Buffer buffer;
  Bytes expected;  ///< never memory that the driver is given
  std::shared_ptr<std::byte> storage;
};

/// A buffer that holds a new pattern, or will once the worker's queue gets to it. Skips if it does not fit.
Tracked track(Placement placement, std::size_t size, cl_mem_flags access = CL_MEM_READ_WRITE);

/// For a buffer that already holds `contents`.
Tracked track(const Buffer& buffer, Pattern contents);

/// "4097 bytes at 3"
std::string describe(Range range);

}  // namespace clgate::suites
