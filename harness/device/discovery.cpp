#include "device/discovery.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <set>

#include "device/capabilities.hpp"
#include "host/link.hpp"
#include "model/options.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "os/library.hpp"
#include "os/system.hpp"

namespace clgate::device {
namespace {

using model::clean_line;
using model::DeviceType;

// Vendor queries that the Khronos headers lack, or have dropped.
constexpr cl_device_info kTopologyAmd = 0x4037;
constexpr cl_device_info kBoardNameAmd = 0x4038;
constexpr cl_device_info kBusNvidia = 0x4008;
constexpr cl_device_info kSlotNvidia = 0x4009;
constexpr cl_device_info kDomainNvidia = 0x400A;

std::vector<cl::Platform> all_platforms() {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    if (error.err() != CL_PLATFORM_NOT_FOUND_KHR) throw;
  }
  return platforms;
}

std::vector<cl::Device> devices_of(const cl::Platform& platform) {
  std::vector<cl::Device> devices;
  platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
  return devices;
}

DeviceType type_of(const cl::Device& device) {
  switch (device.getInfo<CL_DEVICE_TYPE>() & ~cl_device_type{CL_DEVICE_TYPE_DEFAULT}) {
    case CL_DEVICE_TYPE_GPU: return DeviceType::gpu;
    case CL_DEVICE_TYPE_CPU: return DeviceType::cpu;
    case CL_DEVICE_TYPE_ACCELERATOR: return DeviceType::accelerator;
    default: return DeviceType::other;
  }
}

/// Bus, device and function. ROCm tells no domain.
std::optional<std::array<int, 3>> place_of_amd(const cl::Device& device) {
  const auto topology = query<std::array<std::uint8_t, 24>>(device, kTopologyAmd);
  if (!topology || topology->front() != 1) return std::nullopt;
  return std::array<int, 3>{(*topology)[21], (*topology)[22], (*topology)[23]};
}

/// Cards that differ only in their domain are told apart by their order, unless some are hidden or were reordered.
std::string address_of_amd(const cl::Device& device, const std::array<int, 3>& place) {
  const std::vector<std::string> addresses = host::addresses_in_any_domain(place[0], place[1], place[2]);
  if (addresses.size() == 1) return addresses.front();
  std::vector<cl::Device> alike = devices_of(cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()));
  std::erase_if(alike, [&](const cl::Device& other) { return place_of_amd(other) != place; });
  const auto index = static_cast<std::size_t>(
      std::ranges::find(alike, device(), [](const cl::Device& one) { return one(); }) - alike.begin());
  const bool may_be_reordered =
      std::ranges::any_of(model::globs_of(model::kHidingVariables),
                          [](const std::string& name) { return os::environment(name).has_value(); });
  return alike.size() == addresses.size() && index < alike.size() && !may_be_reordered ? addresses[index] : "";
}

std::string pci_address(const cl::Device& device, const Capabilities& capabilities) {
  const auto address = [](cl_uint domain, cl_uint bus, cl_uint slot, cl_uint function) {
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, slot, function);
  };
  if (capabilities.has_extension("cl_khr_pci_bus_info")) {
    if (const auto place = query<cl_device_pci_bus_info_khr>(device, CL_DEVICE_PCI_BUS_INFO_KHR)) {
      return address(place->pci_domain, place->pci_bus, place->pci_device, place->pci_function);
    }
  }
  if (capabilities.has_extension("cl_amd_device_attribute_query")) {
    if (const auto place = place_of_amd(device)) return address_of_amd(device, *place);
  }
  if (capabilities.has_extension("cl_nv_device_attribute_query")) {
    const auto bus = query<cl_uint>(device, kBusNvidia);
    const auto slot = query<cl_uint>(device, kSlotNvidia);
    if (bus && slot)
      return address(query<cl_uint>(device, kDomainNvidia).value_or(0), *bus & 0xff, *slot >> 3, *slot & 7);
  }
  return "";
}

std::string uuid_of(const cl::Device& device, const Capabilities& capabilities) {
  using Uuid = std::array<std::uint8_t, CL_UUID_SIZE_KHR>;
  if (!capabilities.has_extension("cl_khr_device_uuid")) return "";
  const Uuid uuid = query<Uuid>(device, CL_DEVICE_UUID_KHR).value_or(Uuid{});
  if (uuid == Uuid{}) return "";
  std::string text = fmt::format("{:02x}", fmt::join(uuid, ""));
  for (const std::size_t dash : {8, 13, 18, 23}) text.insert(dash, "-");
  return text;
}

/// AMD names a device after its instruction set, which different boards share.
std::string name_of(const cl::Device& device, const Capabilities& capabilities) {
  if (capabilities.has_extension("cl_amd_device_attribute_query")) {
    const auto board = query<std::array<char, 256>>(device, kBoardNameAmd).value_or(std::array<char, 256>{});
    if (std::string name = clean_line({board.data(), board.size()}); !name.empty()) return name;
  }
  return clean_line(device.getInfo<CL_DEVICE_NAME>());
}

void add_ceiling(model::DeviceInfo& info) {
  if (info.unified_memory) {
    info.no_ceiling_reason = "the device shares the host's memory, so each check measures it from the host's copy rate";
  } else if (info.pci_address.empty()) {
    info.no_ceiling_reason = "the device has no PCI address";
  } else {
    const host::LinkReport report = host::best_link(info.pci_address);
    info.link = report.link;
    info.no_ceiling_reason = report.reason;
    if (info.link)
      info.ceiling = {capacity_of(*info.link), fmt::format("{}, from {}", describe(*info.link), report.source)};
  }
}

model::DeviceInfo describe_device(const cl::Device& device, const Capabilities& capabilities) {
  model::DeviceInfo info{.name = name_of(device, capabilities),
                         .type = type_of(device),
                         .driver_version = clean_line(device.getInfo<CL_DRIVER_VERSION>()),
                         .opencl_version = clean_line(device.getInfo<CL_DEVICE_VERSION>())};
  const bool is_cpu = info.type == DeviceType::cpu;
  info.unified_memory = is_cpu || query<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY).value_or(CL_FALSE) != CL_FALSE;
  if (is_cpu) return info;  // it is no card, though PoCL 7 gives it the address 0000:00:00.0
  info.pci_address = pci_address(device, capabilities);
  info.uuid = uuid_of(device, capabilities);
  return info;
}

}  // namespace

Discovered discover(const std::string& library) {
  Discovered found;
  os::Builds without_driver = os::loaded_builds();
  // A library that is preloaded can change the driver, and counts as part of it.
  for (const os::Path preloaded : model::split(os::environment("LD_PRELOAD").value_or(""), ": "))
    std::erase_if(without_driver,
                  [&](const auto& entry) { return os::Path(entry.first).filename() == preloaded.filename(); });
  const std::vector<cl::Platform> platforms = all_platforms();
  std::string path;
  try {
    path = os::load_library(library);
  } catch (const Error& error) {
    return {.notes = {fmt::format("the driver {} cannot be loaded: {}", library, error.what())}};
  }
  if (platforms.empty()) found.notes.push_back(fmt::format("the driver {} offers no OpenCL platform", path));

  for (std::size_t platform_index = 0; platform_index < platforms.size(); ++platform_index) {
    const std::string platform = clean_line(platforms[platform_index].getInfo<CL_PLATFORM_NAME>());
    const std::vector<cl::Device> devices = devices_of(platforms[platform_index]);
    if (devices.empty()) found.notes.push_back(fmt::format("the platform {} ({}) has no devices", platform, path));
    for (std::size_t device_index = 0; device_index < devices.size(); ++device_index) {
      const Capabilities capabilities(devices[device_index]);
      model::DeviceInfo info = describe_device(devices[device_index], capabilities);
      if (capabilities.version < 120) {
        found.notes.push_back(
            fmt::format("{} is left out: it has {}, and clgate needs 1.2", info.name, info.opencl_version));
        continue;
      }
      info.platform = platform;
      info.library = path;
      info.platform_index = static_cast<int>(platform_index);
      info.device_index = static_cast<int>(device_index);
      found.devices.push_back(std::move(info));
    }
  }
  // A driver may be spread over many libraries. Their paths do not count, and nor does NVML, which ceilings load.
  std::multiset<std::string> builds;
  for (const auto& [file, build] : os::loaded_builds(without_driver)) builds.insert(build);
  for (model::DeviceInfo& info : found.devices) {
    info.fingerprint = os::hash_of(fmt::to_string(fmt::join(builds, "")));
    add_ceiling(info);
  }
  return found;
}

cl::Device find_device(const model::DeviceInfo& info) {
  const std::vector<cl::Platform> platforms = all_platforms();
  std::vector<cl::Device> devices;
  if (std::cmp_less(info.platform_index, platforms.size())) devices = devices_of(platforms[info.platform_index]);
  if (std::cmp_less(info.device_index, devices.size())) {
    const cl::Device& device = devices[info.device_index];
    const model::DeviceInfo now = describe_device(device, Capabilities(device));
    if (now.name == info.name && now.pci_address == info.pci_address) return device;
  }
  throw Error(fmt::format("the driver no longer offers {}", info.name));
}

}  // namespace clgate::device
