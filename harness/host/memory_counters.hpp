#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/card.hpp"

namespace clgate::host {

/// Evidence of how much memory is in use. Only differences between readings mean anything.
struct MemoryCounter {
  std::string name;
  bool on_device = false;
  std::function<std::optional<std::int64_t>()> used_bytes;
};

/// The counters that work here, best evidence first and "process RSS" last.
/// Ask once a context exists: DRM counts only for a process that has opened the device.
std::vector<MemoryCounter> memory_counters(const Card& card);

/// Bytes of the card's memory that no process uses, where NVML or amdgpu tells.
std::optional<std::uint64_t> free_device_memory(const Card& card);

}  // namespace clgate::host
