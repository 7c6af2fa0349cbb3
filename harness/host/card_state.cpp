#include "host/card_state.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "host/survey.hpp"
#include "model/text.hpp"

namespace clgate::host {
namespace {

using model::Counter;
using model::DriverFault;

/// NVML's hardware slowdown, its thermal one, and the power brake. The other reasons are normal under load.
constexpr std::uint64_t kSlowdownsOfHardware = 0x08 | 0x40 | 0x80;

/// What an idle card may hold. Seven MIG instances take 87 MiB, and amdgpu counts the driver's own memory too.
constexpr std::uint64_t kIdleBytesOfNvidia = std::uint64_t{128} << 20;
constexpr std::uint64_t kIdleBytesOfAmd = std::uint64_t{512} << 20;

/// NVML's nvmlProcessInfo_t.
struct Process {
  int pid;
  std::uint64_t bytes;  ///< all ones if they are not known
  unsigned gpu_instance, compute_instance;
};

std::vector<Process> processes_on(const Nvml& nvml, const char* list = "nvmlDeviceGetComputeRunningProcesses_v3") {
  unsigned count = 1024;
  std::vector<Process> processes(count);
  processes.resize(nvml.call(list, &count, processes.data()) ? count : 0);
  return processes;
}

/// Cards before Ampere retire pages, and later ones remap rows.
void add_bad_memory(const Nvml& nvml, std::map<Counter, std::uint64_t>& counts) {
  using enum Counter;
  unsigned correctable = 0, uncorrectable = 0, pending = 0, failed = 0;
  if (nvml.call("nvmlDeviceGetRemappedRows", &correctable, &uncorrectable, &pending, &failed)) {
    counts.insert({{rows_remapped_correctable, correctable},
                   {rows_remapped_uncorrectable, uncorrectable},
                   {remap_pending, pending},
                   {remap_failed, failed}});
  } else if (const auto retiring = nvml.ask<unsigned>("nvmlDeviceGetRetiredPagesPendingStatus")) {
    counts[remap_pending] = *retiring;
    for (const int cause : {0, 1}) {
      std::array<std::uint64_t, 1024> pages{};
      unsigned count = pages.size();
      if (nvml.call("nvmlDeviceGetRetiredPages", cause, &count, pages.data())) counts[pages_retired] += count;
    }
  }
  struct SramStatus {
    unsigned version = sizeof(SramStatus) | 1U << 24;
    std::array<std::uint64_t, 11> counts{};
    unsigned is_over_threshold = 0;
  };
  if (const auto sram = nvml.ask<SramStatus>("nvmlDeviceGetSramEccErrorStatus"))
    counts[sram_worn_out] = sram->is_over_threshold;
}

std::map<Counter, std::uint64_t> counts_in_nvml(const Nvml& nvml) {
  using enum Counter;
  // Without persistence mode, the counts since the last reset are lost whenever the card is idle.
  constexpr int kCorrected = 0, kUncorrected = 1, kOverItsLife = 1;
  std::map<Counter, std::uint64_t> counts;
  for (const auto& [counter, type] : {std::pair(ecc_corrected, kCorrected), std::pair(ecc_uncorrected, kUncorrected)}) {
    if (const auto count = nvml.ask<std::uint64_t>("nvmlDeviceGetTotalEccErrors", type, kOverItsLife))
      counts[counter] = *count;
  }
  add_bad_memory(nvml, counts);
  if (const auto replays = nvml.ask<unsigned>("nvmlDeviceGetPcieReplayCounter")) counts[pcie_replays] = *replays;
  return counts;
}

std::optional<std::uint64_t> recovery_action(const Nvml& nvml) {
  struct Field {
    unsigned id = 230, scope = 0;
    std::int64_t time = 0, latency = 0;
    int type = 0, status = 0;
    unsigned value = 0, rest_of_value = 0;
  };
  const auto field = nvml.ask<Field>("nvmlDeviceGetFieldValues", 1);
  return field && field->status == 0 ? std::optional<std::uint64_t>(field->value) : std::nullopt;
}

/// Any call may be the first to give one of these statuses, so ask last.
std::optional<DriverFault> fault_in(const Nvml& nvml) {
  for (const auto& [status, fault] :
       {std::pair(15, DriverFault::lost), std::pair(8, DriverFault::underpowered),
        std::pair(11, DriverFault::no_interrupts), std::pair(16, DriverFault::needs_reset)}) {
    if (nvml.statuses.contains(status)) return fault;
  }
  if (nvml.handle != nullptr) return DriverFault::none;
  if (nvml.statuses.empty()) return std::nullopt;
  constexpr int kNotFound = 6;
  return nvml.statuses.contains(kNotFound) ? DriverFault::not_found : DriverFault::no_answer;
}

std::string reservation_in(const Nvml& nvml) {
  constexpr unsigned kProhibited = 2, kExclusive = 3, kHostOfVirtualGpus = 3;
  unsigned has_mig = 0, will_have_mig = 0;
  if (nvml.call("nvmlDeviceGetMigMode", &has_mig, &will_have_mig) && has_mig != 0) return "it is in MIG mode";
  if (nvml.ask<unsigned>("nvmlDeviceGetVirtualizationMode") >= kHostOfVirtualGpus) return "it serves virtual GPUs";
  const auto mode = nvml.ask<unsigned>("nvmlDeviceGetComputeMode");
  if (mode == kProhibited) return "its compute mode forbids contexts";
  return mode == kExclusive && !processes_on(nvml).empty() ? "its compute mode allows one process" : "";
}

/// Each block of an AMD card has a file, "gfx_err_count" or "aca_gfx". The memory's block is "umc".
void add_counts_of_amdgpu(const os::Path& card, model::CardState& state) {
  for (const os::Path& file : os::kernel_folder(card / "ras")) {
    const std::string name = file.filename();
    if (!name.starts_with("aca_") && !name.ends_with("_err_count")) continue;
    const std::string block = name.starts_with("aca_") ? name.substr(4) : name.substr(0, name.rfind("_err_count"));
    // Read once, since each reading asks the card's firmware.
    for (const std::string& line : model::split(os::read_kernel_file(file).value_or(""), "\n")) {
      for (const auto& [label, counter] :
           {std::pair("ue: ", Counter::ecc_uncorrected), std::pair("ce: ", Counter::ecc_corrected),
            std::pair("de: ", Counter::ecc_deferred)}) {
        if (const auto count = line.starts_with(label) ? os::leading_number(line.substr(4)) : std::nullopt)
          state.counts[name_of_count(counter, block == "umc" ? "" : block)] = *count;
      }
    }
    state.counts_ecc_since_boot = true;
  }
  if (const auto replays = os::kernel_number(card / "pcie_replay_count"))
    state.counts[name_of_count(Counter::pcie_replays)] = *replays;
}

/// An error of a link may show only at its upper end, and the link to the slot may lie above a card's own bridges.
void add_counts_of_links(const std::vector<os::Path>& path, model::CardState& state) {
  for (std::size_t hop = 0; hop < path.size(); ++hop) {
    const auto add = [&](Counter counter, const char* file, const char* label) {
      if (const auto count = os::kernel_number(path[hop] / file, label))
        state.counts[name_of_count(counter, hop < 2 ? "" : path[hop].filename().string())] += *count;
    };
    add(Counter::aer_correctable, "aer_dev_correctable", "TOTAL_ERR_COR");
    add(Counter::aer_nonfatal, "aer_dev_nonfatal", "TOTAL_ERR_NONFATAL");
    add(Counter::aer_fatal, "aer_dev_fatal", "TOTAL_ERR_FATAL");
  }
}

/// A container lacks the device file of a card that it was not given, and a job's cgroup forbids it.
std::optional<bool> may_open_render_node(const os::Path& card, const os::Path& root) {
  for (const os::Path& node : os::kernel_folder(card / "drm")) {
    if (!node.filename().string().starts_with("renderD")) continue;
    if (::access((root / "dev/dri" / node.filename()).c_str(), R_OK | W_OK) == 0) return true;
    if (errno != ENOENT || is_confined(root)) return false;
  }
  return std::nullopt;
}

/// A container may hide the processes that use the card, but their memory still shows.
std::optional<std::string> users_in_nvml(const Nvml& nvml) {
  std::vector<Process> users = processes_on(nvml);
  // The server of MPS stays on an idle card, so its clients count in its place.
  const auto is_server = [](const Process& process) {
    return os::read_kernel_file(fmt::format("/proc/{}/comm", process.pid)).value_or("").starts_with("nvidia-cuda-mps");
  };
  if (std::erase_if(users, is_server) > 0 && users.empty())
    users = processes_on(nvml, "nvmlDeviceGetMPSComputeRunningProcesses_v3");
  if (!users.empty()) return model::count_of(users.size(), "process", "processes");
  struct Memory {
    unsigned version = sizeof(Memory) | 2U << 24;
    std::uint64_t total = 0, reserved = 0, free = 0, used = 0;  ///< `used` leaves out what the driver keeps for itself
  };
  const auto memory = nvml.ask<Memory>("nvmlDeviceGetMemoryInfo_v2");
  if (!memory) return std::nullopt;
  return memory->used > kIdleBytesOfNvidia ? fmt::format("a process that holds {} MiB", memory->used >> 20) : "";
}

std::optional<std::string> users_in_sysfs(const os::Path& card) {
  const auto bytes = os::kernel_number(card / "mem_info_vram_used");
  if (!bytes) return std::nullopt;
  const bool is_in_use = *bytes > kIdleBytesOfAmd || os::kernel_number(card / "gpu_busy_percent").value_or(0) > 0;
  return is_in_use ? fmt::format("a process that holds up to {} MiB", *bytes >> 20) : "";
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

model::CardState state_in_sysfs(const std::string& pci_address, const os::Path& root) {
  model::CardState state;
  if (pci_address.empty()) return state;
  const std::vector<os::Path> path = path_to_host(pci_address, root);
  add_counts_of_links(path, state);
  add_counts_of_amdgpu(path.front(), state);
  state.users = users_in_sysfs(path.front());
  // NVIDIA's driver computes through other device files.
  if (os::kernel_number(path.front() / "vendor") != kNvidiaVendor)
    state.is_permitted = may_open_render_node(path.front(), root);
  return state;
}

model::CardState with_state_in_nvml(model::CardState state, const Nvml& nvml) {
  constexpr int kNoPermission = 4, kBlockedBySystem = 17;
  if (nvml.handle != nullptr) {
    for (const auto& [counter, count] : counts_in_nvml(nvml)) state.counts[name_of_count(counter)] = count;
    state.users = users_in_nvml(nvml);
    state.reserved = reservation_in(nvml);
    state.recovery = recovery_action(nvml);
    const std::uint64_t reasons = throttle_reasons(nvml);
    state.throttling = throttling(reasons);
    state.is_slowed_by_hardware = (reasons & kSlowdownsOfHardware) != 0;
  }
  state.fault = fault_in(nvml);
  if (state.fault == DriverFault::none || state.fault > DriverFault::no_answer) {
    state.is_permitted = true;
  } else if (nvml.statuses.contains(kNoPermission) || nvml.statuses.contains(kBlockedBySystem)) {
    state.is_permitted = false;
  }
  return state;
}

std::map<std::string, std::string> gpu_conditions(const Card& card, int own_pid) {
  std::map<std::string, std::string> conditions{{"throttling", throttling(throttle_reasons(card.nvml))},
                                                {"other GPU users", other_users(processes_on(card.nvml), own_pid)}};
  std::erase_if(conditions, [](const auto& condition) { return condition.second.empty(); });
  return conditions;
}

}  // namespace clgate::host
