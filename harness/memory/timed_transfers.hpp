#pragma once

// Timed commands. Each moves new data into a target that holds other bytes, and is verified outside the timed span.

#include "memory/timed_memory.hpp"

namespace clgate::memory {

inline constexpr const char* kDidNotArrive = "the data did not arrive";

/// Whether the host copies what a read or a write moves. Memory that is not pinned goes through a staging copy.
inline bool is_host_bound(HostSide side) { return job().device.unified_memory || side != HostSide::pinned; }

/// These two only time the transfer. They neither prepare data nor verify it.
Timing time_read(const Buffer& buffer, Range range, Bytes target, cl_bool blocking);
Timing time_write(const Buffer& buffer, ConstBytes source, cl_bool blocking);

/// Each moves the memory's payload, with a host copy of as many bytes beside it, and ends the check if it does not
/// arrive.
Repeat timed_read(TimedMemory& memory, HostSide side, cl_bool blocking);
Repeat timed_write(TimedMemory& memory, HostSide side, cl_bool blocking);

/// One timed transfer, and whether its bytes were right afterwards.
struct TimedTransfer {
  Timing timing;
  Assertion arrived;
};

/// Each gives new data to `ranges`, and maps the buffer from the start of the first to the end of the last.
TimedTransfer timed_map(const Buffer& buffer, cl_bool blocking, const std::vector<Range>& ranges);
TimedTransfer timed_unmap(const Buffer& buffer, MapMode mode, const std::vector<Range>& ranges);

/// Each ends the check unless the buffer holds the pattern, or `unit` over and over.
void assert_arrived(const Buffer& buffer, Pattern pattern);
void assert_repeats(TimedMemory& memory, ConstBytes unit);

}  // namespace clgate::memory
