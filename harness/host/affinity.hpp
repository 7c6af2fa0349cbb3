#pragma once

#include <sched.h>

#include <boost/core/noncopyable.hpp>
#include <map>
#include <optional>
#include <string>

#include "os/files.hpp"

namespace clgate::host {

/// Confines every thread of this process to those of its CPUs that are on the device's NUMA node, and returns the node.
/// Does nothing if the device has no node or the process may use no CPU there. os::usable_cores() falls accordingly.
std::optional<int> run_near(const std::string& pci_address, const os::Path& root = "/");

/// While it lives, every thread of this process runs on the core that the caller is on, and a thread that is woken
/// waits for its turn. If it could preempt, the cost of a hand-off depends on how much each thread has run before.
class OneCore : boost::noncopyable {
 public:
  OneCore();
  ~OneCore();

 private:
  struct Scheduling {
    cpu_set_t cores;
    int policy;
  };

  std::map<pid_t, Scheduling> before_;
};

}  // namespace clgate::host
