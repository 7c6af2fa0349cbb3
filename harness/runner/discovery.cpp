#include "runner/discovery.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "baseline/key.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "os/limits.hpp"
#include "runner/drivers.hpp"

namespace clgate::runner {
namespace {

using model::DeviceInfo;

void ask_driver(Workers& workers, const model::Options& options, const std::string& library, Discovery& discovery) {
  std::vector<DeviceInfo> found;
  Deadlines deadlines{.waits_for_exit = true};
  const auto on_message = [&](protocol::Message& message) {
    if (message.found) found.push_back(*message.found);
    if (!message.note.empty()) discovery.notes.push_back(model::clean_line(message.note));
    deadlines.waits_for_exit = found.empty();  // the exit of a driver with devices is judged with their checks
  };
  const WorkerEnd end = workers.run({.task = protocol::Task::discover,
                                     .selection = options.selection,
                                     .execution = options.execution,
                                     .device = {.library = library}},
                                    on_message, deadlines);
  if (!end.was_done && end.is_cut_short()) discovery.is_cut_short = true;
  if (end.ended_by == EndedBy::stop_signal) return;
  if (!end.was_done && !end.obstacle.empty()) {
    throw Error(fmt::format("the driver {} could not list its devices: {}", model::clean_line(library),
                            observation_of(end).detail));
  }
  if (!end.was_done) {
    discovery.problems.push_back({"Run.Discovery", model::Verdict::error,
                                  fmt::format("the driver {} broke while listing its devices: {}",
                                              model::clean_line(library), observation_of(end).detail)});
  } else if (found.empty() && !end.is_clean()) {
    discovery.notes.push_back(
        model::clean_line(fmt::format("with the driver {}, {}", library, observation_of(end).detail)));
  }
  if (found.empty() && end.was_done) {
    const std::string limit = os::tight_limit(0);
    if (discovery.obstacle.empty()) discovery.obstacle = limit.empty() ? os::unwritable_cache() : limit;
    if (!discovery.obstacle.empty()) {
      discovery.notes.push_back(model::clean_line(
          fmt::format("the driver {} offers no device, perhaps because {}", library, discovery.obstacle)));
    }
  }
  const auto is_listed = [&](const DeviceInfo& earlier) {
    return os::identity_of(earlier.library) == os::identity_of(found.front().library);
  };
  if (!found.empty() && std::ranges::any_of(discovery.devices, is_listed)) {
    discovery.notes.push_back(fmt::format("the driver {} is listed twice, and is tested once", found.front().library));
    return;
  }
  discovery.devices.insert(discovery.devices.end(), found.begin(), found.end());
}

/// nvidia-smi prints "00000000:17:00.0" and lspci "17:00.0" for 0000:17:00.0.
bool is_address(const std::string& address, const std::string& selector) {
  return !address.empty() && (selector == address || selector == "0000" + address || "0000:" + selector == address);
}

}  // namespace

Discovery discover(Workers& workers, const model::Options& options, std::string_view flag) {
  Discovery discovery;
  const std::string& icd = options.selection.icd;
  const std::vector<std::string> libraries = driver_libraries(icd, discovery.notes);
  if (!icd.empty() && libraries.empty()) throw Error(fmt::format("{} {}: there is no driver library there", flag, icd));
  for (const std::string& library : libraries) ask_driver(workers, options, library, discovery);
  const auto is_stray = [&](const DeviceInfo& device) { return is_outside_prefix(device.library, icd); };
  if (const auto stray = std::ranges::find_if(discovery.devices, is_stray); stray != discovery.devices.end()) {
    discovery.notes.push_back(
        fmt::format("{} {}: an .icd file there leads to {}, which is outside that prefix", flag, icd, stray->library));
    std::erase_if(discovery.devices, is_stray);
    if (discovery.devices.empty()) throw Error(discovery.notes.back() + ". Mend the file, or name the library itself");
  }
  label_devices(discovery.devices);
  for (DeviceInfo& device : discovery.devices) {
    device.fingerprint = with_variables(device.fingerprint, options.execution.environment);
    if (!options.execution.bus_limit) continue;
    device.ceiling = {*options.execution.bus_limit, "--bus-limit"};
    device.no_ceiling_reason.clear();
  }
  return discovery;
}

void label_devices(std::vector<DeviceInfo>& devices) {
  for (DeviceInfo& device : devices) device.key = baseline::device_key(device);
  std::ranges::stable_sort(devices, {},
                           [](const DeviceInfo& device) { return std::tie(device.key, device.pci_address); });
  std::map<std::string, int> seen;
  for (DeviceInfo& device : devices) {
    const int ordinal = ++seen[device.key];
    if (!device.pci_address.empty() && std::ranges::count(devices, device.pci_address, &DeviceInfo::pci_address) == 1) {
      device.selector = device.pci_address;
    } else {
      device.selector = std::ranges::count(devices, device.key, &DeviceInfo::key) == 1
                            ? device.key
                            : fmt::format("{}#{}", device.key, ordinal);
    }
  }
}

std::vector<DeviceInfo> devices_matching(const std::vector<DeviceInfo>& devices, const std::string& selector) {
  const std::string wanted = model::lower_case(model::clean_line(selector));
  std::vector<DeviceInfo> matching;
  std::ranges::copy_if(devices, std::back_inserter(matching), [&](const DeviceInfo& device) {
    return wanted == device.selector || wanted == device.key || wanted == name_of(device.type) ||
           is_address(device.pci_address, wanted);
  });
  // "gpu" on a machine with no GPU must not find a CPU that has the word in its name.
  if (!matching.empty() || wanted.empty() || model::from_name<model::DeviceType>(wanted)) return matching;
  std::ranges::copy_if(devices, std::back_inserter(matching), [&](const DeviceInfo& device) {
    return model::lower_case(fmt::format("{} {}", device.platform, device.name)).find(wanted) != std::string::npos;
  });
  return matching;
}

std::vector<DeviceInfo> select_devices(const std::vector<DeviceInfo>& devices,
                                       const std::vector<std::string>& selectors) {
  std::set<std::string> chosen;
  for (const std::string& selector : selectors) {
    for (const DeviceInfo& device : devices_matching(devices, selector)) chosen.insert(device.selector);
  }
  std::vector<DeviceInfo> selected = devices;
  std::erase_if(selected,
                [&](const DeviceInfo& device) { return !selectors.empty() && !chosen.contains(device.selector); });
  return selected;
}

std::optional<std::string> missing_devices(const Discovery& discovery, const std::vector<std::string>& selectors) {
  std::vector<std::string> lines;
  const auto unmatched = std::ranges::find_if(
      selectors, [&](const std::string& selector) { return devices_matching(discovery.devices, selector).empty(); });
  if (discovery.devices.empty() && !discovery.problems.empty()) {
    lines = {
        "no OpenCL device was found, and a driver broke while listing its own. Repair it, or name another with --icd "
        "LIBRARY"};
  } else if (discovery.devices.empty() && !discovery.obstacle.empty()) {
    lines = {"no OpenCL device was found, though a driver is installed"};
  } else if (discovery.devices.empty()) {
    lines = {
        "no OpenCL device was found. Install a driver (on Debian, pocl-opencl-icd runs on the CPU), or name one with "
        "--icd LIBRARY",
        "  drivers were looked for in " + vendors_location()};
  } else if (unmatched != selectors.end()) {
    lines = {fmt::format("--device {} matches no device. Give a key, a PCI address, a type or part of a name from:",
                         model::shell_word(*unmatched))};
    for (const DeviceInfo& device : discovery.devices) {
      lines.push_back(fmt::format("  {} ({}): {}", device.selector, name_of(device.type), device.name));
    }
  } else {
    return std::nullopt;
  }
  for (const std::string& note : discovery.notes) lines.push_back("  " + note);
  return model::join(lines, "\n");
}

std::optional<DeviceInfo> peer_of(const std::vector<DeviceInfo>& devices, const DeviceInfo& device) {
  const auto peer = std::ranges::find_if(devices, [&](const DeviceInfo& other) {
    return other.library == device.library && other.platform_index == device.platform_index &&
           other.device_index != device.device_index;
  });
  return peer == devices.end() ? std::nullopt : std::optional(*peer);
}

}  // namespace clgate::runner
