#include "runner/device_lock.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "os/error.hpp"
#include "os/signals.hpp"
#include "os/system.hpp"

namespace clgate::runner {

os::Path DeviceLocks::file_of(const model::DeviceInfo& device) {
  // Not TMPDIR, which differs between users.
  const os::Path folder = os::environment("CLGATE_LOCK_DIR").value_or("/tmp");
  const bool is_cpu = device.type == model::DeviceType::cpu;
  return folder / fmt::format("clgate-{}.lock", is_cpu                       ? "cpu"
                                                : device.pci_address.empty() ? device.key
                                                                             : device.pci_address);
}

DeviceLocks::Held DeviceLocks::take(const std::vector<model::DeviceInfo>& devices) {
  std::map<os::Path, std::string> in_order;
  for (const model::DeviceInfo& device : devices) in_order.try_emplace(file_of(device), device.name);
  Held held;
  held.reserve(in_order.size());
  for (const auto& [file, name] : in_order) held.push_back(take(file, name));
  return held;
}

std::shared_ptr<const os::Lock> DeviceLocks::take(const os::Path& file, const std::string& name) {
  Shared& shared = [&]() -> Shared& {
    const std::lock_guard lock(mutex_);
    return by_file_[file];
  }();
  const std::lock_guard taking(shared.taking);
  std::shared_ptr<const os::Lock> lock = shared.lock.lock();
  if (lock) return lock;
  const auto holder = [&] { return model::clean_line(os::holder_of_lock(file)); };
  const auto say = [&] {
    progress_.say(fmt::format("waiting for {}: another clgate process is using it ({})", name, holder()));
  };
  try {
    lock = std::make_shared<os::Lock>(file, say, timeout_seconds_);
  } catch (const Error& error) {
    throw Error(fmt::format("{}; set CLGATE_LOCK_DIR to a local folder that every user can write in", error.what()));
  }
  if (!lock->is_held() && os::stop_signal() == 0)
    throw Error(
        fmt::format("--lock-timeout {}: {} is still in use by {}", timeout_seconds_.value_or(0), name, holder()));
  shared.lock = lock;
  return lock;
}

}  // namespace clgate::runner
