#pragma once

#include <map>
#include <string>

#include "host/nvml.hpp"

namespace clgate::host {

/// NVML's reasons for a lower clock, in words.
std::string throttling(std::uint64_t reasons);

/// What may disturb a measurement now: "throttling" and "other GPU users", each only where NVML tells of it.
/// Ask while this process has a context on the card: in a container, one user of unknown identity is taken to be us.
std::map<std::string, std::string> gpu_conditions(const std::string& pci_address, const os::Path& root = "/");
std::map<std::string, std::string> gpu_conditions(const NvmlCard& card, int own_pid);

}  // namespace clgate::host
