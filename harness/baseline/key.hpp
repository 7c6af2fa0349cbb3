#pragma once

#include <string>

#include "model/device.hpp"

namespace clgate::baseline {

/// The platform and the device's name, without anything that a driver upgrade or, for a CPU device, another host
/// changes. It holds only lower-case letters, digits, '-' and one '_', so it is a safe file name.
std::string device_key(const model::DeviceInfo& device);

/// This machine's CPU family, model and usable cores.
std::string default_host_class();

}  // namespace clgate::baseline
