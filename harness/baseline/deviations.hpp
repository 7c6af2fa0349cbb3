#pragma once

// Known deviations of released drivers, from baselines/drivers/NAME.json, built into the program. docs/drivers.md gives
// their format.

#include <string>
#include <vector>

#include "baseline/baseline.hpp"
#include "model/device.hpp"

namespace clgate::baseline {

struct Deviation : KnownFailure {
  std::vector<std::string> checks;   ///< globs of ids
  std::vector<std::string> devices;  ///< globs of device keys; none means every device
  std::string from;                  ///< the first release that has it; empty for the oldest
  std::string to;                    ///< the last; empty for the newest

  bool operator==(const Deviation&) const = default;
};

struct DriverFile {
  std::string platform;
  std::vector<std::string> releases;  ///< the leading numbers of each version that was tried, oldest first
  std::vector<Deviation> deviations;
};

const std::vector<DriverFile>& built_in_drivers();

/// What the lists say about one device.
struct BuiltInList {
  std::vector<Deviation> failures;     ///< of its release, or else of the nearest older one
  std::vector<Deviation> precautions;  ///< those that skip or avoid: of its release, or else of both neighbours
  std::string inherited_from;          ///< that older release, if its own is not listed
};

BuiltInList list_for(const model::DeviceInfo& device, const std::vector<DriverFile>& drivers = built_in_drivers());

}  // namespace clgate::baseline
