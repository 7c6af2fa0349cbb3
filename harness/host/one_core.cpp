#include "host/one_core.hpp"

#include <unistd.h>

#include "host/threads.hpp"

namespace clgate::host {

OneCore::OneCore() {
  cpu_set_t here;
  CPU_ZERO(&here);
  CPU_SET(::sched_getcpu(), &here);
  for (const pid_t thread : own_threads()) {
    ::sched_getaffinity(thread, sizeof(cpu_set_t), &masks_[thread]);
    ::sched_setaffinity(thread, sizeof here, &here);
  }
}

OneCore::~OneCore() {
  // A thread that was started meanwhile gets what it would have inherited.
  for (const pid_t thread : own_threads()) {
    ::sched_setaffinity(thread, sizeof(cpu_set_t), &masks_[masks_.contains(thread) ? thread : ::gettid()]);
  }
}

}  // namespace clgate::host
