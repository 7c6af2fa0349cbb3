#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/nvml.hpp"

namespace clgate::host {

/// Evidence of how much memory is in use. Only differences between readings mean anything.
struct MemoryCounter {
  std::string name;
  bool on_device = false;
  std::function<std::optional<std::int64_t>()> used_bytes;
};

/// The counters that work here, best evidence first and "process RSS" last.
/// Ask once a context exists: DRM counts only for a process that has opened the device.
std::vector<MemoryCounter> memory_counters(const std::string& pci_address, const os::Path& root = "/");
std::vector<MemoryCounter> memory_counters(const std::string& pci_address, const os::Path& root,
                                           const std::shared_ptr<const NvmlCard>& card);

/// Bytes of the card's memory that no process uses, where NVML or amdgpu tells.
std::optional<std::uint64_t> free_device_memory(const std::string& pci_address, const os::Path& root = "/");
std::optional<std::uint64_t> free_device_memory(const std::string& pci_address, const os::Path& root,
                                                const NvmlCard* card);

}  // namespace clgate::host
