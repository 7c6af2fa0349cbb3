#pragma once

#include <array>
#include <optional>
#include <string>

#include "model/names.hpp"

namespace clgate::model {

/// A PCIe link.
struct Link {
  int generation = 0;
  int width = 0;

  bool operator==(const Link&) const = default;
};

/// Decimal GB/s each way, after line encoding and before packet overhead.
double capacity_of(const Link& link);

/// "Gen5 x16"
std::string describe(const Link& link);
std::optional<Link> parse_link(const std::string& description);

/// The rate that no transfer between host and device can beat.
struct Ceiling {
  double gigabytes_per_second = 0;
  std::string source;  ///< such as "Gen5 x16, from NVML" or "--bus-limit"

  bool operator==(const Ceiling&) const = default;
};

enum class DeviceType { gpu, cpu, accelerator, other };
constexpr auto names_of(DeviceType) { return std::array{"gpu", "cpu", "accelerator", "other"}; }

/// One device as discovery found it. Its text has been through clean_line().
struct DeviceInfo {
  std::string key;       ///< names the baseline; identical cards share it
  std::string selector;  ///< selects this card alone: its PCI address, else its key, else "key#2"
  std::string platform;
  std::string name;
  DeviceType type = DeviceType::other;
  std::string driver_version;
  std::string opencl_version;
  std::string library;      ///< the driver's shared library
  std::string fingerprint;  ///< of the libraries that the driver loaded, and of the variables that steer it
  std::string pci_address;  ///< "0000:17:00.0"; empty if it has none
  std::string uuid;         ///< tells one card from all others; empty for a CPU device, or if the driver gives none
  bool unified_memory = false;
  std::optional<Link> link;  ///< the best that card and slot allow; in results, as read under load if a check did so
  std::optional<Ceiling> ceiling;
  std::string no_ceiling_reason;
  int platform_index = 0;  ///< within its library, and only for as long as the machine is unchanged
  int device_index = 0;

  bool operator==(const DeviceInfo&) const = default;
};

/// "3.1+debian (build 5c0f6e2a91d3b847)": the same for two devices only if they have one driver.
std::string driver_of(const DeviceInfo& device);

}  // namespace clgate::model
