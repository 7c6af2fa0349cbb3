#include "runner/card_state.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "os/signals.hpp"

namespace clgate::runner {
namespace {

constexpr double kLongestInspectionSeconds = 10;
constexpr std::size_t kLogLinesShown = 3;

std::map<std::string, std::string> facts_of(const model::CardState& state, double since) {
  std::vector<std::string> counts;
  for (const auto& [name, count] : state.counts) {
    if (count > 0) counts.push_back(fmt::format("{} {}", name, count));
  }
  std::vector<std::string> lines;
  for (const model::KernelLine& line : state.log.value_or(std::vector<model::KernelLine>())) {
    if (line.seconds >= since && lines.size() < kLogLinesShown) lines.push_back(model::clip(line.text, 200));
  }
  std::map<std::string, std::string> facts{
      {"the card's error counts", counts.empty() && !state.counts.empty() ? "all 0" : model::join(counts, ", ")},
      {"the kernel log during the run", model::join(lines, " | ")},
      {"throttling", state.throttling.value_or("")}};
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

}  // namespace

void add_card_state_to_failures(Workers& workers, model::DeviceResult& result, double steady_seconds) {
  const auto has_failed = [](const model::CheckResult& check) { return is_red(check.judgement.verdict); };
  if (result.device.pci_address.empty() || os::stop_signal() != 0 || std::ranges::none_of(result.checks, has_failed))
    return;
  const protocol::Job job{.task = protocol::Task::inspect,
                          .execution = {.timeout_seconds = kLongestInspectionSeconds},
                          .device = result.device};
  std::map<std::string, std::string> facts;
  workers.run(job,
              [&](const protocol::Message& message) {
                if (message.inspected) facts = facts_of(*message.inspected, steady_seconds);
              },
              {});
  for (model::CheckResult& check : result.checks) {
    if (has_failed(check)) check.observation.facts.insert(facts.begin(), facts.end());
  }
}

}  // namespace clgate::runner
