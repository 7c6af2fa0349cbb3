#pragma once

#include <vector>

#include "model/device.hpp"
#include "os/lock.hpp"
#include "runner/progress.hpp"

namespace clgate::runner {

/// Keeps every other clgate process, of any user, off these devices. Waits, and says so, while one has them.
std::vector<os::Lock> lock_devices(const std::vector<model::DeviceInfo>& devices, Progress& progress);

}  // namespace clgate::runner
