#pragma once

#include <unistd.h>

#include <map>
#include <string>

#include "host/card.hpp"
#include "model/health.hpp"

namespace clgate::host {

/// From NVML, sysfs and the kernel's log. Ask while this process has no context on the card.
model::CardState card_state(const Card& card);

/// What may disturb a measurement now: "throttling" and "other GPU users", each only where NVML tells of it.
/// Ask while this process has a context on the card: in a container, one user of unknown identity is taken to be us.
std::map<std::string, std::string> gpu_conditions(const Card& card, int own_pid = ::getpid());

}  // namespace clgate::host
