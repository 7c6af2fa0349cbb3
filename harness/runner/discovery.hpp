#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/results.hpp"
#include "runner/workers.hpp"

namespace clgate::runner {

struct Discovery {
  std::vector<model::DeviceInfo> devices;
  std::vector<std::string> notes;
  std::vector<model::Problem> problems;  ///< drivers that crashed or hung
  std::string obstacle;                  ///< what in the environment may have kept a driver from offering a device
  bool is_cut_short = false;             ///< by a deadline or a stop signal
};

/// Asks each installed driver, or only --icd, in a worker of its own, so that a broken one hides no other. `flag` is
/// the option that an error blames, such as when a prefix holds no driver.
Discovery discover(Workers& workers, const model::Options& options, std::string_view flag = "--icd");

/// Sorts the devices, and gives each its key and a selector that names it alone.
void label_devices(std::vector<model::DeviceInfo>& devices);

/// The devices that one selector names: by key, PCI address or type, or else by part of a name.
std::vector<model::DeviceInfo> devices_matching(const std::vector<model::DeviceInfo>& devices,
                                                const std::string& selector);

/// The devices that any selector names, or all if there is no selector.
std::vector<model::DeviceInfo> select_devices(const std::vector<model::DeviceInfo>& devices,
                                              const std::vector<std::string>& selectors);

/// Why a run cannot have the devices that it asks for, and what to do; nothing if it can.
std::optional<std::string> missing_devices(const Discovery& discovery, const std::vector<std::string>& selectors);

/// Another device of the same platform.
std::optional<model::DeviceInfo> peer_of(const std::vector<model::DeviceInfo>& devices,
                                         const model::DeviceInfo& device);

}  // namespace clgate::runner
