#pragma once

// Sweeps of a timed operation over sizes.

#include <functional>
#include <vector>

#include "memory/timed_transfers.hpp"

namespace clgate::memory {

/// In steps of two: the sizes that are gated as a latency, and those that are gated as a rate.
std::vector<std::size_t> small_sizes();
std::vector<std::size_t> large_sizes();

/// `standard` takes steps of four up to 64 MiB, so that any band of a factor of four holds one of its sizes.
Profile profile_of_size(std::size_t size);

inline auto size_cases(const std::vector<std::size_t>& sizes) { return combine(sizes).profiles(profile_of_size); }

enum class Blocking { yes, no };
constexpr auto names_of(Blocking) { return std::array{"", "NonBlocking"}; }

using TransferCases = Cases<HostSide, std::size_t, Blocking>;
Profile profile_of_transfer(HostSide side, std::size_t size, Blocking blocking);
TransferCases transfer_cases(const std::vector<std::size_t>& sizes);

/// Records one point of a series that never leaves the device. It is bound by the host if the device shares its memory.
void record_point(Operation operation, std::size_t size, const std::function<Repeat(TimedMemory&)>& timed);

/// Records the latency of a command that is in no series. On a CPU device it is bound by the host's wake-ups.
void record_short_command(const model::Curve& curve, std::size_t size, const std::function<Timing()>& timed);

/// Records the latency of a map for reading, or of an unmap after writing, of a few bytes of a buffer.
void record_small_map(Command call, const Buffer& buffer, Range part);

/// Records one point of the series "<operation>, <host side>", unless it beats the device's ceiling.
void record_transfer(Operation operation, const TransferCases::Param& param,
                     Repeat (*timed)(TimedMemory&, HostSide, cl_bool));

}  // namespace clgate::memory
