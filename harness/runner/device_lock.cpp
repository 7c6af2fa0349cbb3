#include "runner/device_lock.hpp"

#include <fmt/core.h>

#include <map>

#include "os/error.hpp"
#include "os/system.hpp"

namespace clgate::runner {

std::vector<os::Lock> lock_devices(const std::vector<model::DeviceInfo>& devices, Progress& progress) {
  // Named after the hardware, which two drivers may share, and taken in order of name, so that two runs cannot
  // deadlock.
  std::map<std::string, std::string> names;
  for (const model::DeviceInfo& device : devices) {
    const bool is_cpu = device.type == model::DeviceType::cpu;
    names.try_emplace(is_cpu ? "cpu" : device.pci_address.empty() ? device.key : device.pci_address, device.name);
  }
  // Not TMPDIR, which differs between users.
  const os::Path folder = os::environment("CLGATE_LOCK_DIR").value_or("/tmp");
  std::vector<os::Lock> locks;
  locks.reserve(names.size());
  for (const auto& entry : names) {
    try {
      locks.emplace_back(folder / fmt::format("clgate-{}.lock", entry.first), [&] {
        progress.say(fmt::format("waiting for {}: another clgate process is using it", entry.second));
      });
    } catch (const Error& error) {
      throw Error(fmt::format("{}; set CLGATE_LOCK_DIR to a local folder that every user can write in", error.what()));
    }
  }
  return locks;
}

}  // namespace clgate::runner
