#pragma once

#include <sched.h>

#include <map>

namespace clgate::host {

/// While it lives, every thread of this process runs on the core that the caller is on.
class OneCore {
 public:
  OneCore();
  OneCore(const OneCore&) = delete;
  OneCore& operator=(const OneCore&) = delete;
  ~OneCore();

 private:
  std::map<pid_t, cpu_set_t> masks_;
};

}  // namespace clgate::host
