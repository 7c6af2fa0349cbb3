#pragma once

#include <unistd.h>

#include <map>
#include <string>

#include "host/card.hpp"
#include "model/health.hpp"

namespace clgate::host {

// Ask for a card's state while this process has no context on it. `root` stands for "/".

model::CardState state_in_sysfs(const std::string& pci_address, const os::Path& root = "/");
model::CardState with_state_in_nvml(model::CardState state, const Nvml& nvml);

/// What may disturb a measurement now: "throttling" and "other GPU users", each only where NVML tells of it.
/// Ask while this process has a context on the card: in a container, one user of unknown identity is taken to be us.
std::map<std::string, std::string> gpu_conditions(const Card& card, int own_pid = ::getpid());

}  // namespace clgate::host
