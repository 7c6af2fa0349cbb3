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

std::vector<Deviation> deviations_in(const DriverFile& driver, const std::string& release, const std::string& key) {
  const auto names_us = [&](const std::string& glob) { return model::matches_glob(glob, key); };
  std::vector<Deviation> found;
  std::ranges::copy_if(driver.deviations, std::back_inserter(found), [&](const Deviation& deviation) {
    return numbers_of(deviation.from) <= numbers_of(release) &&
           (deviation.to.empty() || numbers_of(release) <= numbers_of(deviation.to)) &&
           (deviation.devices.empty() || std::ranges::any_of(deviation.devices, names_us));
  });
  return found;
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

BuiltInList list_for(const model::DeviceInfo& device, const std::vector<DriverFile>& drivers) {
  const auto driver = std::ranges::find(drivers, device.platform, &DriverFile::platform);
  if (driver == drivers.end()) return {};
  // A version with no number is taken for a build of the newest source.
  const Numbers version = numbers_of(device.driver_version);
  const auto newer = std::ranges::find_if(
      driver->releases, [&](const std::string& release) { return !version.empty() && numbers_of(release) > version; });

  BuiltInList list;
  bool is_listed = false;
  if (newer != driver->releases.begin()) {
    const std::string& release = *std::prev(newer);
    const Numbers numbers = numbers_of(release);
    is_listed = std::ranges::mismatch(numbers, version).in1 == numbers.end();
    list.failures = deviations_in(*driver, release, device.key);
    if (!is_listed) list.inherited_from = release;
  }
  list.precautions = list.failures;
  if (!is_listed && newer != driver->releases.end())
    std::ranges::move(deviations_in(*driver, *newer, device.key), std::back_inserter(list.precautions));
  std::erase_if(list.precautions,
                [](const Deviation& deviation) { return !deviation.skip && deviation.avoid.empty(); });
  return list;
}

}  // namespace clgate::baseline
