#pragma once

#include <sched.h>

#include <map>

namespace clgate::host {

/// While it lives, every thread of this process runs on the core that the caller is on, and a thread that is woken
/// waits for its turn. If it may break in, the cost of a hand-off depends on how much each thread has run before.
class OneCore {
 public:
  OneCore();
  OneCore(const OneCore&) = delete;
  OneCore& operator=(const OneCore&) = delete;
  ~OneCore();

 private:
  struct Scheduling {
    cpu_set_t cores;
    int policy;
  };

  std::map<pid_t, Scheduling> before_;
};

}  // namespace clgate::host
