#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "model/device.hpp"
#include "os/lock.hpp"
#include "runner/progress.hpp"

namespace clgate::runner {

/// Keeps other clgate processes off devices. The threads of this one share each lock.
class DeviceLocks {
 public:
  using Held = std::vector<std::shared_ptr<const os::Lock>>;

  DeviceLocks(Progress& progress, std::optional<double> timeout_seconds)
      : progress_(progress), timeout_seconds_(timeout_seconds) {}

  /// Waits for the devices, unless we are told to stop. Throws Error, with the holder, when the time is up. So that two
  /// runs cannot deadlock, a thread must hold no other lock meanwhile.
  Held take(const std::vector<model::DeviceInfo>& devices);

  /// The file is named after the hardware, which two drivers may share.
  static os::Path file_of(const model::DeviceInfo& device);

 private:
  struct Shared {
    std::mutex taking;
    std::weak_ptr<const os::Lock> lock;
  };

  std::shared_ptr<const os::Lock> take(const os::Path& file, const std::string& name);

  Progress& progress_;
  std::optional<double> timeout_seconds_;
  std::mutex mutex_;
  std::map<os::Path, Shared> by_file_;
};

}  // namespace clgate::runner
