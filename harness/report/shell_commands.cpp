#include "report/shell_commands.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace clgate::report {
namespace {

using model::Execution;
using model::Judging;
using model::Options;
using model::Selection;
using model::shell_word;

/// The options that `run` and `baseline update` share.
std::string shared_arguments(const Options& options) {
  const Selection& selection = options.selection;
  const Execution& execution = options.execution;
  const Judging& judging = options.judging;
  const Options defaults;
  std::string text;
  const auto add = [&](bool given, std::string_view flag, const auto& value) {
    if (given) text += fmt::format(" --{} {}", flag, shell_word(fmt::format("{}", value)));
  };
  for (const std::string& device : selection.devices) add(true, "device", device);
  add(!selection.icd.empty(), "icd", selection.icd);
  add(!selection.checks.empty(), "checks", selection.checks);
  add(selection.filter != defaults.selection.filter, "filter", selection.filter);
  add(!selection.exclude.empty(), "exclude", selection.exclude);
  add(selection.profile != defaults.selection.profile, "profile", name_of(selection.profile));
  if (selection.no_timing) text += " --no-timing";
  add(execution.timeout_seconds != defaults.execution.timeout_seconds, "timeout", execution.timeout_seconds);
  add(execution.bus_limit.has_value(), "bus-limit", execution.bus_limit.value_or(0));
  add(execution.seed != defaults.execution.seed, "seed", execution.seed);
  if (selection.exhaust_memory) text += " --exhaust-memory";
  if (judging.no_built_in) text += " --no-built-in";
  if (judging.retry_avoided) text += " --retry-avoided";
  add(judging.baselines != defaults.judging.baselines, "baselines", judging.baselines);
  add(!judging.host_class.empty(), "host-class", judging.host_class);
  return text;
}

}  // namespace

std::string run_command(const Options& options) {
  const Judging& judging = options.judging;
  std::string text = "clgate run" + shared_arguments(options);
  if (!options.selection.calls.empty()) text += " --calls " + shell_word(options.selection.calls);
  if (!judging.against.empty()) text += " --against " + shell_word(judging.against);
  if (!judging.against_results.empty()) text += " --against-results " + shell_word(judging.against_results);
  if (const auto& shard = options.selection.shard) text += fmt::format(" --shard {}/{}", shard->index, shard->count);
  if (!judging.strict) text += " --no-strict";
  if (judging.tolerance_percent) text += fmt::format(" --tolerance {}", *judging.tolerance_percent);
  if (judging.overhead_tolerance_percent)
    text += fmt::format(" --overhead-tolerance {}", *judging.overhead_tolerance_percent);
  if (judging.expect_devices) text += fmt::format(" --expect-devices {}", *judging.expect_devices);
  if (!judging.expect_driver.empty()) text += " --expect-driver " + shell_word(judging.expect_driver);
  return text;
}

std::string update_command(const Options& options) { return "clgate baseline update" + shared_arguments(options); }

std::string accept_command(const Options& options, bool with_failures) {
  const std::string command =
      options.out.empty() ? update_command(options)
                          : fmt::format("{} --from {}",
                                        update_command({.judging = {.baselines = options.judging.baselines,
                                                                    .no_built_in = options.judging.no_built_in}}),
                                        shell_word(options.out));
  return with_failures ? command + " --accept-failures REASON" : command;
}

std::string filter_for(const std::string& checks) {
  if (model::family_of(checks) == model::kNextBugFamily) return model::kSequenceSuite;
  return model::is_probe(checks) ? model::kFirstSequences : checks;
}

std::string rerun_command(Options options, const model::DeviceInfo& device, const std::string& checks) {
  options.selection.devices = {device.selector};
  options.judging.expect_devices.reset();  // it counts the selected devices, and this selects one
  // An exit is judged after whichever checks ran, so the same ones must run again.
  if (checks != model::kExitCheck) {
    options.selection.filter = filter_for(checks);
    options.selection.exclude.clear();
    options.selection.calls.clear();
    options.selection.shard.reset();
  }
  // A folder of vendors is often a temporary one. But the number in a selector may count the devices of all of them.
  auto& environment = options.execution.environment;
  if (!options.selection.icd.empty() || device.selector.find('#') == std::string::npos) {
    const auto chooses = [](const auto& variable) {
      return model::matches_filter(model::kChoosingVariables, variable.first);
    };
    if (std::erase_if(environment, chooses) > 0 && options.selection.icd.empty())
      options.selection.icd = device.library;
  }
  std::string text = run_command(options);
  for (const auto& [name, value] : environment) text += " --env " + shell_word(fmt::format("{}={}", name, value));
  return text;
}

}  // namespace clgate::report
