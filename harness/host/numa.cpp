#include "host/numa.hpp"

#include <fmt/format.h>
#include <sched.h>

#include "host/pci.hpp"
#include "host/threads.hpp"
#include "model/text.hpp"
#include "os/system.hpp"

namespace clgate::host {
namespace {

/// Reads a list such as "0-15,32-47".
cpu_set_t cpus_in(const std::string& list) {
  cpu_set_t cpus{};
  for (const std::string& range : model::split(list, ",\n")) {
    const auto first = leading_number(range);
    const auto last = leading_number(range.substr(range.find('-') + 1));
    if (!first || !last || *first < 0) continue;
    for (std::int64_t cpu = *first; cpu <= *last && cpu < CPU_SETSIZE; ++cpu) CPU_SET(cpu, &cpus);
  }
  return cpus;
}

}  // namespace

std::optional<int> run_near(const std::string& pci_address, const os::Path& root) {
  const std::int64_t node = PciFunction(pci_address, root).number("numa_node").value_or(-1);
  cpu_set_t allowed{};
  if (node < 0 || ::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return std::nullopt;

  const os::Path list = root / fmt::format("sys/devices/system/node/node{}/cpulist", node);
  cpu_set_t near = cpus_in(os::read_kernel_file(list).value_or(""));
  CPU_AND(&near, &near, &allowed);
  if (CPU_COUNT(&near) == 0 || ::sched_setaffinity(0, sizeof near, &near) != 0) return std::nullopt;

  // The driver has started its threads by the time that it tells the address.
  for (const pid_t thread : own_threads()) ::sched_setaffinity(thread, sizeof near, &near);
  return static_cast<int>(node);
}

}  // namespace clgate::host
