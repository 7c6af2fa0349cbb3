#pragma once

#include <string>
#include <vector>

#include "device/opencl.hpp"
#include "model/device.hpp"

namespace clgate::device {

struct Discovered {
  std::vector<model::DeviceInfo> devices;  ///< without key and selector, which the parent gives
  std::vector<std::string> notes;          ///< why a platform or a device is of no use
};

/// The devices of the one driver that the loader was pointed at.
Discovered discover(const std::string& library);

/// The device that discovery described. Throws Error if another now stands in its place.
cl::Device find_device(const model::DeviceInfo& info);

}  // namespace clgate::device
