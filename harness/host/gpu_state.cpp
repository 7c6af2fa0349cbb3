#include "host/gpu_state.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>

#include "model/text.hpp"

namespace clgate::host {
namespace {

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

}  // namespace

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

std::map<std::string, std::string> gpu_conditions(const NvmlCard& card, int own_pid) {
  std::map<std::string, std::string> conditions{{"throttling", throttling(card.clock_limit_reasons())},
                                                {"other GPU users", other_users(card.processes(), own_pid)}};
  std::erase_if(conditions, [](const auto& condition) { return condition.second.empty(); });
  return conditions;
}

std::map<std::string, std::string> gpu_conditions(const std::string& pci_address, const os::Path& root) {
  const auto card = nvml_card(pci_address, root);
  if (!card) return {};
  return gpu_conditions(*card, ::getpid());
}

}  // namespace clgate::host
