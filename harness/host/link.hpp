#pragma once

#include <optional>
#include <string>

#include "host/nvml.hpp"
#include "model/device.hpp"
#include "os/files.hpp"

namespace clgate::host {

struct LinkReport {
  std::optional<model::Link> link;
  std::string source;  ///< "NVML" or "sysfs"
  std::string reason;  ///< why there is no link
};

// `root` stands for "/". An integrated GPU may report a link that its transfers never cross: do not ask about one.

/// The best that card and slot allow. Never too low: where that cannot be promised there is no link.
LinkReport best_link(const std::string& pci_address, const os::Path& root = "/");
LinkReport best_link(const std::string& pci_address, const os::Path& root, const NvmlCard* card);

/// The link at this moment. Cards slow it down when idle, so ask under load.
LinkReport current_link(const std::string& pci_address, const os::Path& root = "/");
LinkReport current_link(const std::string& pci_address, const os::Path& root, const NvmlCard* card);

/// Whether the port that the card is plugged in can be seen. A virtual machine often shows none, or a made-up one.
bool is_slot_in_sight(const std::string& pci_address, const os::Path& root = "/");

/// The address of the one function with these numbers, in whatever domain; empty if none or several match.
std::string complete_pci_address(int bus, int device, int function, const os::Path& root = "/");

}  // namespace clgate::host
