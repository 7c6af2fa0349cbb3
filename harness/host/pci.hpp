#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/files.hpp"

namespace clgate::host {

inline constexpr std::int64_t kNvidiaVendor = 0x10de;
inline constexpr std::int64_t kAmdGraphicsVendor = 0x1002;

/// The whole number at the start of `text`, decimal or "0x" hexadecimal.
std::optional<std::int64_t> leading_number(std::string_view text);

/// What a folder of /proc or /sys holds; nothing if it cannot be read.
std::vector<os::Path> kernel_folder(const os::Path& folder);

/// One PCI function's folder in sysfs. It need not exist. `root` stands for "/".
class PciFunction {
 public:
  PciFunction(const std::string& address, const os::Path& root);

  bool exists() const;

  /// One of its files, trimmed; empty if that cannot be read.
  std::string text(std::string_view file) const;
  std::optional<std::int64_t> number(std::string_view file) const { return leading_number(text(file)); }

  /// This function, then each bridge above it.
  std::vector<PciFunction> path_to_host() const;

 private:
  explicit PciFunction(os::Path folder) : folder_(std::move(folder)) {}

  os::Path folder_;  ///< with links resolved; empty if there is none
};

}  // namespace clgate::host
