#pragma once

#include <optional>
#include <string>

#include "os/files.hpp"

namespace clgate::host {

/// Confines every thread of this process to those of its CPUs that are on the device's NUMA node, and returns the node.
/// Does nothing if the device has no node or the process may use no CPU there. os::usable_cores() falls accordingly.
std::optional<int> run_near(const std::string& pci_address, const os::Path& root = "/");

}  // namespace clgate::host
