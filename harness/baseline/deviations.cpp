#include "baseline/deviations.hpp"

#include <algorithm>

#include "baseline/format.hpp"
#include "model/text.hpp"

namespace clgate::baseline {
namespace {

using Numbers = std::vector<unsigned long>;

/// The first dotted number of a version: 3 and 1 of "3.1+debian", or 21 and 10 of "Oclgrind 21.10".
Numbers numbers_of(const std::string& version) {
  const std::size_t start = std::min(version.find_first_of("0123456789"), version.size());
  Numbers numbers;
  for (const std::string& digits :
       model::split(version.substr(start, version.find_first_not_of("0123456789.", start) - start), "."))
    numbers.push_back(std::strtoul(digits.c_str(), nullptr, 10));
  return numbers;
}

const DriverFile* file_for(const model::DeviceInfo& device) {
  const auto driver = std::ranges::find(built_in_drivers(), device.platform, &DriverFile::platform);
  return driver == built_in_drivers().end() ? nullptr : &*driver;
}

}  // namespace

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

std::vector<Deviation> deviations_for(const model::DeviceInfo& device) {
  const DriverFile* driver = file_for(device);
  if (driver == nullptr) return {};
  const auto names_device = [&](const std::string& glob) { return model::matches_glob(glob, device.key); };
  std::vector<Deviation> found;
  std::ranges::copy_if(driver->deviations, std::back_inserter(found), [&](const Deviation& deviation) {
    return deviation.devices.empty() || std::ranges::any_of(deviation.devices, names_device);
  });
  return found;
}

bool is_listed_without(const Deviation& deviation, const model::DeviceInfo& device) {
  const DriverFile* driver = file_for(device);
  const Numbers version = numbers_of(device.driver_version);
  return driver != nullptr && std::ranges::any_of(driver->releases, [&](const std::string& name) {
           const Numbers release = numbers_of(name);
           return std::ranges::mismatch(release, version).in1 == release.end() &&
                  (release < numbers_of(deviation.from) ||
                   (!deviation.to.empty() && numbers_of(deviation.to) < release));
         });
}

}  // namespace clgate::baseline
