#include "host/card_state.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "model/text.hpp"
#include "os/descriptor.hpp"

namespace clgate::host {
namespace {

using model::Counter;
using Counts = std::map<Counter, std::uint64_t>;

/// NVML's hardware slowdown, its thermal one, and the power brake. The other reasons are normal under load.
constexpr std::uint64_t kSlowdownsOfHardware = 0x08 | 0x40 | 0x80;

/// What an idle card may hold. amdgpu counts the driver's own memory too.
constexpr std::uint64_t kIdleBytesOfNvidia = std::uint64_t{64} << 20;
constexpr std::uint64_t kIdleBytesOfAmd = std::uint64_t{512} << 20;

constexpr std::size_t kMostLogLines = 200;

Counts counts_in_nvml(const Nvml& nvml) {
  using enum Counter;
  constexpr int kCorrected = 0, kUncorrected = 1, kOverItsLife = 1;
  Counts counts;
  for (const auto& [counter, type] : {std::pair(ecc_corrected, kCorrected), std::pair(ecc_uncorrected, kUncorrected)}) {
    if (const auto count = nvml.ask<std::uint64_t>("nvmlDeviceGetTotalEccErrors", type, kOverItsLife))
      counts[counter] = *count;
  }
  unsigned correctable = 0, uncorrectable = 0, pending = 0, failed = 0;
  if (nvml.call("nvmlDeviceGetRemappedRows", &correctable, &uncorrectable, &pending, &failed)) {
    counts.insert({{rows_remapped_correctable, correctable},
                   {rows_remapped_uncorrectable, uncorrectable},
                   {remap_pending, pending},
                   {remap_failed, failed}});
  } else if (const auto retiring = nvml.ask<unsigned>("nvmlDeviceGetRetiredPagesPendingStatus")) {
    counts[remap_pending] = *retiring;  // cards before Ampere retire pages
  }
  if (const auto replays = nvml.ask<unsigned>("nvmlDeviceGetPcieReplayCounter")) counts[pcie_replays] = *replays;
  return counts;
}

Counts counts_in_sysfs(const std::vector<os::Path>& path) {
  Counts counts;
  const auto add = [&](Counter counter, const os::Path& file, const char* label) {
    if (const auto number = os::kernel_number(file, label)) counts[counter] += *number;
  };
  add(Counter::ecc_uncorrected, path.front() / "ras/umc_err_count", "ue:");
  add(Counter::ecc_corrected, path.front() / "ras/umc_err_count", "ce:");
  add(Counter::pcie_replays, path.front() / "pcie_replay_count", "");
  // An error of the link may show only at the port that the card is plugged in.
  for (std::size_t hop = 0; hop < std::min<std::size_t>(path.size(), 2); ++hop) {
    add(Counter::aer_correctable, path[hop] / "aer_dev_correctable", "TOTAL_ERR_COR");
    add(Counter::aer_nonfatal, path[hop] / "aer_dev_nonfatal", "TOTAL_ERR_NONFATAL");
    add(Counter::aer_fatal, path[hop] / "aer_dev_fatal", "TOTAL_ERR_FATAL");
  }
  return counts;
}

/// NVML's nvmlProcessInfo_t.
struct Process {
  int pid;
  std::uint64_t bytes;  ///< all ones if they are not known
  unsigned gpu_instance, compute_instance;
};

std::vector<Process> processes_on(const Nvml& nvml) {
  unsigned count = 1024;
  std::vector<Process> processes(count);
  processes.resize(nvml.call("nvmlDeviceGetComputeRunningProcesses_v3", &count, processes.data()) ? count : 0);
  return processes;
}

/// A container may hide the processes that use the card, but their memory still shows.
std::optional<std::string> users_in_nvml(const Nvml& nvml) {
  if (const std::size_t count = processes_on(nvml).size(); count > 0)
    return model::count_of(count, "process", "processes");
  struct Memory {
    unsigned version = sizeof(Memory) | 2U << 24;
    std::uint64_t total = 0, reserved = 0, free = 0, used = 0;  ///< `used` leaves out what the driver keeps for itself
  };
  const auto memory = nvml.ask<Memory>("nvmlDeviceGetMemoryInfo_v2");
  if (!memory) return std::nullopt;
  return memory->used > kIdleBytesOfNvidia ? fmt::format("a process that holds {} MiB", memory->used >> 20) : "";
}

std::optional<std::string> users_in_sysfs(const Card& card) {
  const auto bytes = card.number("mem_info_vram_used");
  if (!bytes) return std::nullopt;
  const bool is_in_use = *bytes > kIdleBytesOfAmd || card.number("gpu_busy_percent").value_or(0) > 0;
  return is_in_use ? fmt::format("a process that holds up to {} MiB", *bytes >> 20) : "";
}

std::optional<std::string> kernel_log(const os::Path& root) {
  const os::Descriptor log(::open((root / "dev/kmsg").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!log.is_open()) return std::nullopt;
  std::string text;
  std::array<char, 8192> record{};
  // EPIPE says that records were overwritten meanwhile.
  for (ssize_t size = 0;
       (size = ::read(log.number(), record.data(), record.size())) > 0 || (size < 0 && errno == EPIPE);)
    text.append(record.data(), std::max<ssize_t>(size, 0));
  return text;
}

/// A record is "priority,number,microseconds,flags;text". An Xid names the address without its function.
std::vector<model::KernelLine> lines_about(const std::string& address, const std::string& log) {
  constexpr std::uint64_t kWarning = 4;
  constexpr std::uint64_t kLevels = 8;
  const std::string slot = address.substr(0, address.rfind('.'));
  std::vector<model::KernelLine> lines;
  for (const std::string& record : model::split(log, "\n")) {
    const std::size_t start = record.find(';');
    if (start == std::string::npos || record.find(slot, start) == std::string::npos) continue;
    const std::vector<std::string> head = model::split(record.substr(0, start), ",");
    const bool is_xid = record.find("Xid", start) != std::string::npos;
    if (head.size() < 3 || (!is_xid && os::leading_number(head[0]).value_or(0) % kLevels > kWarning)) continue;
    lines.push_back({static_cast<double>(os::leading_number(head[2]).value_or(0)) / 1e6,
                     model::clean_line(record.substr(start + 1))});
  }
  lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), kMostLogLines)));
  return lines;
}

std::string other_users(std::vector<Process> processes, int own_pid) {
  const bool found_self = std::erase_if(processes, [&](const auto& process) { return process.pid == own_pid; }) > 0;
  const std::size_t count = processes.size() - (found_self || processes.empty() ? 0 : 1);
  if (count == 0) return "";

  std::uint64_t bytes = 0;
  for (const auto& process : processes) bytes += process.bytes == UINT64_MAX ? 0 : process.bytes;
  std::string users = model::count_of(count, "process", "processes");
  if (bytes == 0) return users;
  return fmt::format("{}, holding {} MiB{}", users, bytes >> 20, found_self ? "" : " together with this one");
}

/// NVML's reasons for a lower clock, as a bit mask. Older drivers have the function under its second name.
std::uint64_t throttle_reasons(const Nvml& nvml) {
  const auto reasons = nvml.ask<std::uint64_t>("nvmlDeviceGetCurrentClocksEventReasons");
  return reasons ? *reasons : nvml.ask<std::uint64_t>("nvmlDeviceGetCurrentClocksThrottleReasons").value_or(0);
}

std::string throttling(std::uint64_t reasons) {
  // The bits left out (idle, application clocks, display clocks) are settings.
  constexpr std::array<std::pair<std::uint64_t, const char*>, 6> kReasons{{{0x04, "power cap"},
                                                                           {0x08, "hardware slowdown"},
                                                                           {0x10, "held to another GPU's clock"},
                                                                           {0x20, "thermal limit"},
                                                                           {0x40, "hardware thermal slowdown"},
                                                                           {0x80, "power brake"}}};
  std::vector<std::string> words;
  for (const auto& [bit, word] : kReasons) {
    if ((reasons & bit) != 0) words.emplace_back(word);
  }
  return model::join(words, ", ");
}

}  // namespace

model::CardState card_state(const Card& card) {
  model::CardState state;
  if (card.address.empty()) return state;
  Counts counts = counts_in_nvml(card.nvml);
  counts.merge(counts_in_sysfs(card.path));
  for (const auto& [counter, count] : counts) state.counts[std::string(name_of(counter))] = count;
  state.users = card.nvml.handle != nullptr ? users_in_nvml(card.nvml) : users_in_sysfs(card);
  if (card.nvml.handle != nullptr) {
    const std::uint64_t reasons = throttle_reasons(card.nvml);
    state.throttling = throttling(reasons);
    state.is_slowed_by_hardware = (reasons & kSlowdownsOfHardware) != 0;
  }
  if (const auto log = kernel_log(card.root)) state.log = lines_about(card.address, *log);
  return state;
}

std::map<std::string, std::string> gpu_conditions(const Card& card, int own_pid) {
  std::map<std::string, std::string> conditions{{"throttling", throttling(throttle_reasons(card.nvml))},
                                                {"other GPU users", other_users(processes_on(card.nvml), own_pid)}};
  std::erase_if(conditions, [](const auto& condition) { return condition.second.empty(); });
  return conditions;
}

}  // namespace clgate::host
