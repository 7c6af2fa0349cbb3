#pragma once

// Which lines of the kernel's log, and which of NVML's recovery actions, say that a card is sick.

#include <optional>
#include <string>

#include "model/health.hpp"

namespace clgate::judge {

struct LoggedError {
  std::string address;
  model::HealthFinding finding;
};

/// Nothing for a line that calls for no action, such as an Xid that a program can cause.
std::optional<LoggedError> error_in(const model::KernelLine& line);

/// Of NVML's recovery action, which Xid 154 logs too.
model::Remedy remedy_for_recovery(std::uint64_t recovery);

}  // namespace clgate::judge
