#pragma once

#include <string>

#include "host/nvml.hpp"
#include "model/health.hpp"

namespace clgate::host {

/// From NVML, sysfs and the kernel's log. Ask while this process has no context on the card. `root` stands for "/".
model::CardState card_state(const std::string& pci_address, const os::Path& root = "/");
model::CardState card_state(const std::string& pci_address, const os::Path& root, const NvmlCard* card);

}  // namespace clgate::host
