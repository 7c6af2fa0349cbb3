// Faults that show only when the process ends.
#include <unistd.h>
#include <cstdlib>

#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

template <void (*Action)()>
void at_exit(Intercepted&, const Mode&) {
  static std::once_flag registered;
  std::call_once(registered, [] { std::atexit(Action); });
}

void fail_exit() { _exit(1); }

}  // namespace

Family exit_faults() {
  return {"fault",
          "exit",
          {
              {"crash-at-exit-after-map", "A process that mapped a buffer crashes as it exits", kMap, "", always,
               at_exit<crash_now>},
              {"hang-at-exit-after-kernel", "A process that ran a kernel hangs as it exits", kKernel, "", always,
               at_exit<hang_forever>},
              {"bad-status-at-exit", "A process that read a buffer exits with status 1", kRead, "", always,
               at_exit<fail_exit>},
          }};
}

Family exit_modes() {
  return {"survival",
          "exit",
          {
              {"crash-at-exit", "The process crashes as it exits", kAnyCall, "call=clCreateBuffer", always,
               at_exit<crash_now>},
              {"hang-at-exit", "The process hangs as it exits", kAnyCall, "call=clCreateBuffer", always,
               at_exit<hang_forever>},
          }};
}

}  // namespace clgate::faults
