#include "baseline/deviations.hpp"

#include <algorithm>

#include "baseline/format.hpp"
#include "model/text.hpp"

namespace clgate::baseline {

const std::vector<DriverFile>& built_in_drivers() {
  static const std::vector<DriverFile> drivers = [] {
    const std::map<std::string, const char*> texts{
#include "driver_files.inc"
    };
    std::vector<DriverFile> parsed;
    parsed.reserve(texts.size());
    for (const auto& [name, text] : texts) parsed.push_back(parse_driver_file(text, name));
    return parsed;
  }();
  return drivers;
}

std::vector<Deviation> deviations_of(const model::DeviceInfo& device) {
  std::vector<Deviation> deviations;
  const auto is_ours = [&](const std::string& glob) { return model::matches_glob(glob, device.driver_version); };
  const auto names_us = [&](const std::string& glob) { return model::matches_glob(glob, device.key); };
  for (const DriverFile& driver : built_in_drivers()) {
    if (driver.platform != device.platform || std::ranges::none_of(driver.versions, is_ours)) continue;
    if (!driver.devices.empty() && std::ranges::none_of(driver.devices, names_us)) continue;
    deviations.insert(deviations.end(), driver.deviations.begin(), driver.deviations.end());
  }
  return deviations;
}

}  // namespace clgate::baseline
