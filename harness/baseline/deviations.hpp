#pragma once

// Known deviations of released drivers, from baselines/drivers/NAME.json, built into the program:
//
//   {
//     "format": 1,
//     "platform": "Portable Computing Language",
//     "versions": ["3.1", "3.1+*"],
//     "deviations": [
//       {
//         "checks": ["Mapping.OverlappingWritesAreRefused/*"],
//         "signature": "not refused",
//         "rule": "Accessing Mapped Regions of a Memory Object",
//         "reason": "PoCL accepts overlapping write maps"
//       }
//     ]
//   }
//
// A deviation may also have "flaky", "skip", "note" and "avoid". A file may have "devices".

#include <string>
#include <vector>

#include "baseline/baseline.hpp"
#include "model/device.hpp"

namespace clgate::baseline {

struct Deviation : KnownFailure {
  std::vector<std::string> checks;  ///< globs of ids
  std::vector<std::string> avoid;   ///< features to keep out of generated sequences

  bool operator==(const Deviation&) const = default;
};

struct DriverFile {
  std::string platform;
  std::vector<std::string> versions;  ///< globs of the driver's version
  std::vector<Deviation> deviations;
  std::vector<std::string> devices;  ///< globs of device keys; none means every device
};

const std::vector<DriverFile>& built_in_drivers();

std::vector<Deviation> deviations_of(const model::DeviceInfo& device);

}  // namespace clgate::baseline
