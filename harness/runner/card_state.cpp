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

std::optional<model::Survey> survey_node(Workers& workers, const model::Execution& execution) {
  std::vector<model::KernelLine> log;
  std::optional<model::Survey> survey;
  const auto on_message = [&](protocol::Message& message) {
    std::ranges::move(message.logged, std::back_inserter(log));
    if (message.surveyed) survey = message.surveyed;
  };
  workers.run({.task = protocol::Task::survey, .execution = execution}, on_message, {});
  if (survey) survey->log = std::move(log);
  return survey;
}

std::vector<Inspection> inspect_cards(Workers& workers, const model::Execution& execution,
                                      const std::vector<model::DeviceInfo>& devices) {
  std::vector<Inspection> inspections(devices.size());
  std::size_t started = 0;
  const auto next = [&]() -> std::optional<Assignment> {
    if (started == devices.size()) return std::nullopt;
    Inspection& inspection = inspections[started];
    return Assignment{{.task = protocol::Task::inspect, .execution = execution, .device = devices[started++]},
                      [&inspection](const protocol::Message& message) {
                        if (message.inspected) inspection.state = message.inspected;
                      },
                      [&inspection](const WorkerEnd& end) { inspection.end = end; }};
  };
  workers.run_side_by_side(next, {});
  return inspections;
}

void add_card_state_to_failures(Workers& workers, model::DeviceResult& result, double steady_seconds) {
  const auto has_failed = [](const model::CheckResult& check) { return is_red(check.judgement.verdict); };
  if (result.device.pci_address.empty() || os::stop_signal() != 0 || std::ranges::none_of(result.checks, has_failed))
    return;
  const model::Execution execution{.timeout_seconds = kLongestInspectionSeconds};
  const model::Survey survey = survey_node(workers, execution).value_or(model::Survey());
  model::CardState state =
      inspect_cards(workers, execution, {result.device}).front().state.value_or(model::CardState());
  state.log = model::warnings_about(result.device.pci_address, survey.log);
  const std::map<std::string, std::string> facts = facts_of(state, steady_seconds);
  for (model::CheckResult& check : result.checks) {
    if (has_failed(check)) check.observation.facts.insert(facts.begin(), facts.end());
  }
}

}  // namespace clgate::runner
