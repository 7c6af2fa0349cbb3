#include "host/affinity.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include "host/card.hpp"
#include "model/text.hpp"

namespace clgate::host {
namespace {

std::vector<pid_t> own_threads() {
  std::vector<pid_t> threads;
  for (const os::Path& thread : os::kernel_folder("/proc/self/task")) threads.push_back(std::stoi(thread.filename()));
  return threads;
}

/// Reads a list such as "0-15,32-47".
cpu_set_t cpus_in(const std::string& list) {
  cpu_set_t cpus{};
  for (const std::string& range : model::split(list, ",\n")) {
    const auto first = os::leading_number(range);
    const auto last = os::leading_number(range.substr(range.find('-') + 1));
    if (!first || !last) continue;
    for (std::uint64_t cpu = *first; cpu <= *last && cpu < CPU_SETSIZE; ++cpu) CPU_SET(cpu, &cpus);
  }
  return cpus;
}

/// Real-time and idle threads keep their policy.
void change_policy(pid_t thread, int from, int to) {
  const sched_param no_priority{};
  if (::sched_getscheduler(thread) == from) ::sched_setscheduler(thread, to, &no_priority);
}

}  // namespace

std::optional<int> run_near(const std::string& pci_address, const os::Path& root) {
  const auto node = os::kernel_number(path_to_host(pci_address, root).front() / "numa_node");
  cpu_set_t allowed{};
  if (!node || ::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return std::nullopt;

  const os::Path list = root / fmt::format("sys/devices/system/node/node{}/cpulist", *node);
  cpu_set_t near = cpus_in(os::read_kernel_file(list).value_or(""));
  CPU_AND(&near, &near, &allowed);
  if (CPU_COUNT(&near) == 0 || ::sched_setaffinity(0, sizeof near, &near) != 0) return std::nullopt;

  // The driver has started its threads by the time that it tells the address.
  for (const pid_t thread : own_threads()) ::sched_setaffinity(thread, sizeof near, &near);
  return static_cast<int>(*node);
}

OneCore::OneCore() {
  cpu_set_t here{};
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
