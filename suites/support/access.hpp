#pragma once

// What each access flag lets commands do, on a buffer or a sub-buffer.

#include <bit>

#include "support/routes.hpp"

namespace clgate::suites {

struct Access {
  int index() const { return std::countr_zero(flags); }

  const char* name;
  cl_mem_flags flags;
};

inline constexpr std::array kHostAccessFlags{Access{"HostWriteOnly", CL_MEM_HOST_WRITE_ONLY},
                                             Access{"HostReadOnly", CL_MEM_HOST_READ_ONLY},
                                             Access{"HostNoAccess", CL_MEM_HOST_NO_ACCESS}};
inline constexpr std::array kAccessFlags{kHostAccessFlags[0], kHostAccessFlags[1], kHostAccessFlags[2],
                                         Access{"WriteOnly", CL_MEM_WRITE_ONLY}, Access{"ReadOnly", CL_MEM_READ_ONLY}};

/// Spells out the default, CL_MEM_READ_WRITE, which a query may or may not report if it was left out.
constexpr cl_mem_flags with_kernel_access(cl_mem_flags flags) {
  return (flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) == 0 ? flags | CL_MEM_READ_WRITE : flags;
}

/// A kernel that goes against its access flag is undefined, and not an error.
constexpr bool is_defined(const Access& access, Writer writer) {
  return writer != Writer::kernel || access.flags != CL_MEM_READ_ONLY;
}
constexpr bool is_defined(const Access& access, Reader reader) {
  return reader != Reader::kernel || access.flags != CL_MEM_WRITE_ONLY;
}

/// Whether the command is refused if the flag forbids it, and works if not.
testing::AssertionResult obeys(const Access& access, Writer writer, const Tracked& tracked, Range range);
testing::AssertionResult obeys(const Access& access, Reader reader, const Tracked& tracked);

}  // namespace clgate::suites
