#pragma once

// The known bugs of released drivers, from baselines/drivers/NAME.json, built into the program.
//
// A file has "format": 3 and the members of DriverFile. An entry has those of a known failure and of Deviation, and
// needs `checks`, `rule`, and a `probe` unless the bug is harmful. It needs `evidence`, a program in evidence/ with its
// arguments, unless its probe is only a few calls. A symptom of wrong data needs its `bytes`. Reports group by
// `reason`, so all entries of one bug have the same. `stops_checks` is only for a bug that hangs or crashes.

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
  std::string platform;               ///< CL_PLATFORM_NAME
  std::vector<std::string> releases;  ///< the leading numbers of each version that was tried, oldest first
  std::vector<Deviation> deviations;
};

const std::vector<DriverFile>& built_in_drivers();

/// The entries for this device, whatever its release: their probes say which of them it has.
std::vector<Deviation> deviations_for(const model::DeviceInfo& device);

/// Whether the device's release was tried, and did not have the bug. That excuses nothing and lifts nothing. It only
/// says how hard a race is looked for.
bool is_listed_without(const Deviation& deviation, const model::DeviceInfo& device);

}  // namespace clgate::baseline
