#include "host/one_core.hpp"

#include <unistd.h>

#include "host/threads.hpp"
#include "os/system.hpp"

namespace clgate::host {
namespace {

/// Real-time and idle threads keep their policy.
void change_policy(pid_t thread, int from, int to) {
  const sched_param no_priority{};
  if (::sched_getscheduler(thread) == from) ::sched_setscheduler(thread, to, &no_priority);
}

}  // namespace

OneCore::OneCore() {
  cpu_set_t here;
  CPU_ZERO(&here);
  CPU_SET(::sched_getcpu(), &here);
  for (const pid_t thread : own_threads()) {
    Scheduling& before = before_[thread];
    ::sched_getaffinity(thread, sizeof before.cores, &before.cores);
    before.policy = ::sched_getscheduler(thread);
    ::sched_setaffinity(thread, sizeof here, &here);
    change_policy(thread, SCHED_OTHER, SCHED_BATCH);
  }
}

OneCore::~OneCore() {
  // A thread that was started meanwhile gets what it would have inherited.
  for (const pid_t thread : own_threads()) {
    const Scheduling& before = before_[before_.contains(thread) ? thread : os::thread_id()];
    ::sched_setaffinity(thread, sizeof before.cores, &before.cores);
    change_policy(thread, SCHED_BATCH, before.policy);
  }
}

}  // namespace clgate::host
