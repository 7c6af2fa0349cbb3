#pragma once

// Holding the speed of a transfer against what is physically possible.

#include <functional>
#include <optional>

#include "memory/timed_transfers.hpp"

namespace clgate::memory {

/// The best figures of several transfers, in GB/s.
struct Speed {
  double wall = 0;
  std::optional<double> event;
  double call = 0;  ///< counting only the time until the enqueue returned
};

/// The link's or the user's ceiling; for a device that shares the host's memory, one from the host's copy rate at this
/// size. Skips the check if there is none.
model::Ceiling ceiling_at(std::size_t size);

/// The GB/s above which a map or an unmap cannot have moved its bytes, whatever ceiling the user gave.
double fastest_real_move(std::size_t size);

/// Repeats a transfer. Ends the check if its data does not arrive.
Speed best_speed(std::size_t size, const std::function<TimedTransfer()>& transfer);

/// Ends the check if the speed is above the ceiling on either clock, and else states both.
void hold_to(const model::Ceiling& ceiling, const Speed& speed);

/// Remarks that the ceiling does not apply to this speed, and why.
void excuse(const model::Ceiling& ceiling, const Speed& speed, const std::string& why);

}  // namespace clgate::memory
