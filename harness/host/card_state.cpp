#include "host/card_state.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "host/pci.hpp"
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
constexpr std::int64_t kIdleBytesOfAmd = std::int64_t{512} << 20;

constexpr std::size_t kMostLogLines = 200;

/// The number after `label` in a file of such lines.
void add_labelled(Counts& counts, Counter counter, const std::string& text, const std::string& label) {
  for (const std::string& line : model::split(text, "\n")) {
    const auto number = line.starts_with(label) ? leading_number(model::trim(line.substr(label.size()))) : std::nullopt;
    if (number) counts[counter] += *number;
  }
}

Counts counts_in_sysfs(const PciFunction& card) {
  Counts counts;
  add_labelled(counts, Counter::ecc_uncorrected, card.text("ras/umc_err_count"), "ue:");
  add_labelled(counts, Counter::ecc_corrected, card.text("ras/umc_err_count"), "ce:");
  add_labelled(counts, Counter::pcie_replays, card.text("pcie_replay_count"), "");
  // An error of the link may show only at the port that the card is plugged in.
  const std::vector<PciFunction> path = card.path_to_host();
  for (std::size_t hop = 0; hop < std::min<std::size_t>(path.size(), 2); ++hop) {
    add_labelled(counts, Counter::aer_correctable, path[hop].text("aer_dev_correctable"), "TOTAL_ERR_COR");
    add_labelled(counts, Counter::aer_nonfatal, path[hop].text("aer_dev_nonfatal"), "TOTAL_ERR_NONFATAL");
    add_labelled(counts, Counter::aer_fatal, path[hop].text("aer_dev_fatal"), "TOTAL_ERR_FATAL");
  }
  return counts;
}

/// A container may hide the processes that use the card, but their memory still shows.
std::optional<std::string> users_of(const NvmlCard& card) {
  if (const std::size_t count = card.processes().size(); count > 0)
    return model::count_of(count, "process", "processes");
  const std::optional<std::uint64_t> bytes = card.memory_of_users();
  if (!bytes) return std::nullopt;
  return *bytes > kIdleBytesOfNvidia ? fmt::format("a process that holds {} MiB", *bytes >> 20) : "";
}

std::optional<std::string> users_of(const PciFunction& card) {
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
  constexpr std::int64_t kWarning = 4;
  constexpr std::int64_t kLevels = 8;
  const std::string slot = address.substr(0, address.rfind('.'));
  std::vector<model::KernelLine> lines;
  for (const std::string& record : model::split(log, "\n")) {
    const std::size_t start = record.find(';');
    if (start == std::string::npos || record.find(slot, start) == std::string::npos) continue;
    const std::vector<std::string> head = model::split(record.substr(0, start), ",");
    const bool is_xid = record.find("Xid", start) != std::string::npos;
    if (head.size() < 3 || (!is_xid && leading_number(head[0]).value_or(0) % kLevels > kWarning)) continue;
    lines.push_back(
        {static_cast<double>(leading_number(head[2]).value_or(0)) / 1e6, model::clean_line(record.substr(start + 1))});
  }
  lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), kMostLogLines)));
  return lines;
}

std::string other_users(std::vector<NvmlCard::Process> processes, int own_pid) {
  const bool found_self = std::erase_if(processes, [&](const auto& process) { return process.pid == own_pid; }) > 0;
  const std::size_t count = processes.size() - (found_self || processes.empty() ? 0 : 1);
  if (count == 0) return "";

  std::uint64_t bytes = 0;
  for (const auto& process : processes) bytes += process.bytes.value_or(0);
  std::string users = model::count_of(count, "process", "processes");
  if (bytes == 0) return users;
  return fmt::format("{}, holding {} MiB{}", users, bytes >> 20, found_self ? "" : " together with this one");
}

/// NVML's reasons for a lower clock, in words.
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
  Counts counts = card.nvml ? card.nvml->error_counts() : Counts();
  counts.merge(counts_in_sysfs(card.function));
  for (const auto& [counter, count] : counts) state.counts[std::string(name_of(counter))] = count;
  state.users = card.nvml ? users_of(*card.nvml) : users_of(card.function);
  if (card.nvml) {
    const std::uint64_t reasons = card.nvml->clock_limit_reasons();
    state.throttling = throttling(reasons);
    state.is_slowed_by_hardware = (reasons & kSlowdownsOfHardware) != 0;
  }
  if (const auto log = kernel_log(card.root)) state.log = lines_about(card.address, *log);
  return state;
}

std::map<std::string, std::string> gpu_conditions(const Card& card, int own_pid) {
  if (!card.nvml) return {};
  std::map<std::string, std::string> conditions{{"throttling", throttling(card.nvml->clock_limit_reasons())},
                                                {"other GPU users", other_users(card.nvml->processes(), own_pid)}};
  std::erase_if(conditions, [](const auto& condition) { return condition.second.empty(); });
  return conditions;
}

}  // namespace clgate::host
