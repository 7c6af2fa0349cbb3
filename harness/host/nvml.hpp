#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/pci.hpp"
#include "model/health.hpp"

namespace clgate::host {

/// What NVIDIA's management library tells of one card. Each call asks anew; what it will not tell is empty.
class NvmlCard {
 public:
  struct Memory {
    std::uint64_t free = 0;
    std::uint64_t used = 0;
  };
  struct Process {
    int pid = 0;
    std::optional<std::uint64_t> bytes;
  };

  virtual ~NvmlCard() = default;

  virtual std::optional<model::Link> best_link() const = 0;
  virtual std::optional<model::Link> current_link() const = 0;
  virtual bool has_chip_to_chip_link() const = 0;
  virtual bool is_virtual_gpu() const = 0;
  virtual std::optional<Memory> memory() const = 0;
  virtual std::uint64_t clock_limit_reasons() const = 0;  ///< NVML's bit mask
  virtual std::vector<Process> processes() const = 0;
  virtual std::optional<std::uint64_t> memory_of_users() const = 0;  ///< without what the driver keeps for itself
  virtual std::map<model::Counter, std::uint64_t> error_counts() const = 0;
};

/// A card as NVML and sysfs show it. `root` stands for "/", so that tests can supply their own /proc and /sys.
struct Card {
  Card(const std::string& pci_address, const os::Path& root_folder = "/");

  std::string address;
  os::Path root;
  PciFunction function;
  /// Null if NVML is absent or does not know the card. The library is not even loaded for another vendor's device.
  std::shared_ptr<const NvmlCard> nvml;
};

}  // namespace clgate::host
