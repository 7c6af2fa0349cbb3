#pragma once

#include <sys/types.h>

#include <vector>

#include "host/pci.hpp"

namespace clgate::host {

inline std::vector<pid_t> own_threads() {
  std::vector<pid_t> threads;
  for (const os::Path& thread : kernel_folder("/proc/self/task")) {
    if (const auto id = leading_number(thread.filename().string())) threads.push_back(static_cast<pid_t>(*id));
  }
  return threads;
}

}  // namespace clgate::host
