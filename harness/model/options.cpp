#include "model/options.hpp"

#include <fmt/core.h>

#include "model/text.hpp"

namespace clgate::model {
namespace {

/// The options that `run` and `baseline update` share.
std::string shared_arguments(const Options& options) {
  const Options defaults;
  std::string text;
  const auto add = [&](bool given, std::string_view flag, const auto& value) {
    if (given) text += fmt::format(" --{} {}", flag, shell_word(fmt::format("{}", value)));
  };
  for (const std::string& device : options.devices) add(true, "device", device);
  add(!options.icd.empty(), "icd", options.icd);
  add(options.filter != defaults.filter, "filter", options.filter);
  add(!options.exclude.empty(), "exclude", options.exclude);
  add(options.profile != defaults.profile, "profile", name_of(options.profile));
  if (options.no_timing) text += " --no-timing";
  add(options.timeout_seconds != defaults.timeout_seconds, "timeout", options.timeout_seconds);
  add(options.bus_limit.has_value(), "bus-limit", options.bus_limit.value_or(0));
  add(options.seed != defaults.seed, "seed", options.seed);
  if (options.exhaust_memory) text += " --exhaust-memory";
  if (options.no_built_in) text += " --no-built-in";
  if (options.retry_avoided) text += " --retry-avoided";
  add(options.baselines != defaults.baselines, "baselines", options.baselines);
  add(!options.host_class.empty(), "host-class", options.host_class);
  return text;
}

}  // namespace

bool selects(const Options& options, const CheckInfo& check) {
  return check.profile <= options.profile && !(check.per_host && options.no_timing) &&
         (!check.exhausts_memory || options.exhaust_memory) && matches_filter(options.filter, check.id) &&
         !matches_filter(options.exclude, check.id);
}

bool selects_every_suite(const Options& options) {
  return options.filter == Options().filter && options.exclude.empty();
}

std::string run_command(const Options& options) {
  std::string text = "clgate run" + shared_arguments(options);
  if (options.strict) text += " --strict";
  if (options.tolerance_percent) text += fmt::format(" --tolerance {}", *options.tolerance_percent);
  if (options.overhead_tolerance_percent)
    text += fmt::format(" --overhead-tolerance {}", *options.overhead_tolerance_percent);
  if (options.expect_devices) text += fmt::format(" --expect-devices {}", *options.expect_devices);
  if (!options.expect_driver.empty()) text += " --expect-driver " + shell_word(options.expect_driver);
  return text;
}

std::string update_command(const Options& options) { return "clgate baseline update" + shared_arguments(options); }

std::string accept_command(const Options& options, bool with_failures) {
  const std::string command =
      options.out.empty()
          ? update_command(options)
          : fmt::format("{} --from {}",
                        update_command({.no_built_in = options.no_built_in, .baselines = options.baselines}),
                        shell_word(options.out));
  return with_failures ? command + " --accept-failures REASON" : command;
}

std::string rerun_command(Options options, const std::string& selector, const std::string& checks) {
  options.devices = {selector};
  options.expect_devices.reset();  // it counts the selected devices, and this selects one
  // An exit is judged after whichever checks ran, so the same ones must run again.
  if (checks != kExitCheck) {
    options.filter = is_probe(checks) ? kFirstSequences : checks;
    options.exclude.clear();
  }
  return run_command(options);
}

}  // namespace clgate::model
