#include "options/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <utility>

#include "model/host_class.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "os/system.hpp"

namespace clgate::tools {
namespace {

using model::Execution;
using model::Judging;
using model::Options;
using model::Selection;

/// The number that is all of `text`, but for blanks and an optional unit.
template <class Number>
std::optional<Number> to_number(const std::string& text, std::string_view unit = "") {
  const std::string word = model::lower_case(model::trim(text));
  Number number{};
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  const std::string_view rest = model::trim(end);
  if (error != std::errc{} || !std::isfinite(static_cast<double>(number)) || !(rest.empty() || rest == unit))
    return std::nullopt;
  return number;
}

double to_positive(const std::string& text, std::string_view unit) {
  const auto number = to_number<double>(text, unit);
  if (!number || *number <= 0) throw Error("expected a number above 0, such as 8 or 0.5");
  return *number;
}

template <class Whole>
Whole to_whole(const std::string& text) {
  const auto number = to_number<Whole>(text);
  if (!number || std::cmp_less(*number, 0)) throw Error("expected a whole number of 0 or more");
  return *number;
}

model::Profile to_profile(const std::string& text) {
  const auto profile = model::from_name<model::Profile>(model::lower_case(model::trim(text)));
  if (!profile) throw Error(fmt::format("the profiles are {}", fmt::join(names_of(model::Profile{}), ", ")));
  return *profile;
}

}  // namespace

double to_positive_number(const std::string& text) { return to_positive(text, ""); }

double to_seconds(const std::string& text) { return to_positive(text, "s"); }

double to_percent(const std::string& text) {
  const auto number = to_number<double>(text, "%");
  if (!number || *number < 0 || *number >= 100)
    throw Error("expected a percentage from 0 to below 100, such as 10, 10% or 7.5");
  return *number;
}

void add_driver_options(CommandLine& line, Options& options) {
  line.text("icd", "LIBRARY", "use this driver library or installation prefix, and no installed driver",
            options.selection.icd);
  line.repeated("env", "NAME=VALUE", "set a variable for the driver, and name it in rerun lines; may be repeated",
                [&](const std::string& text) {
                  const std::size_t equals = text.find('=');
                  if (equals == 0 || equals == std::string::npos)
                    throw Error("expected NAME=VALUE, such as POCL_DEBUG=all");
                  const std::string name = text.substr(0, equals);
                  os::set_environment(name, options.execution.environment[name] = text.substr(equals + 1));
                });
  line.option("timeout", "SECONDS", "deadline for each check, and for each driver's discovery (default: 60)",
              [&](const std::string& text) { options.execution.timeout_seconds = to_seconds(text); });
}

void add_device_options(CommandLine& line, Options& options) {
  line.list("device", "SEL",
            "a device key, a PCI address, gpu, cpu, or part of a name; may be repeated (default: every device)",
            options.selection.devices);
  add_driver_options(line, options);
}

void add_filter_options(CommandLine& line, Selection& selection) {
  line.text("filter", "GLOB", "only checks whose id matches; part several globs with ':'", selection.filter);
  line.text("exclude", "GLOB", "leave out checks whose id matches", selection.exclude);
  line.option("profile", "NAME", fmt::format("quick, standard or deep (default: {})", name_of(selection.profile)),
              [&](const std::string& text) { selection.profile = to_profile(text); });
  line.flag("no-timing", "leave out all that is stored per host class: rates, and traits that rest on timing",
            selection.no_timing);
}

void add_calls_option(CommandLine& line, Selection& selection) {
  line.text("calls", "GLOB", "only checks that call such an OpenCL function, as with 'clEnqueue*Rect'",
            selection.calls);
}

void add_checks_option(CommandLine& line, Selection& selection) {
  line.text("checks", "DIR", "a folder of your own checks: each program NAME and each NAME.seq is Own.NAME",
            selection.checks);
}

void add_shard_option(CommandLine& line, Selection& selection) {
  line.option("shard", "I/N", "only part I, from 1, of N parts of about equal time", [&](const std::string& text) {
    const std::size_t slash = text.find('/');
    const auto index = to_number<int>(text.substr(0, slash));
    const auto count = slash == std::string::npos ? std::nullopt : to_number<int>(text.substr(slash + 1));
    if (!index || !count || *index < 1 || *index > *count) throw Error("expected I/N with I from 1 to N, such as 2/4");
    selection.shard = {*index, *count};
  });
}

void add_seed_option(CommandLine& line, Execution& execution, const std::string& help) {
  line.option("seed", "N", help, [&](const std::string& text) { execution.seed = to_whole<std::uint64_t>(text); });
}

void add_no_built_in_option(CommandLine& line, Judging& judging) {
  line.flag("no-built-in", "ignore the built-in lists of driver bugs, except those that can harm the device",
            judging.no_built_in);
}

void add_known_failure_options(CommandLine& line, Judging& judging) {
  add_no_built_in_option(line, judging);
  line.flag("retry-avoided", "also run what known bugs leave out, even if that can take the device down",
            judging.retry_avoided);
}

void add_lock_timeout_option(CommandLine& line, Execution& execution) {
  line.option("lock-timeout", "SECONDS", "give up on a device that another clgate holds for this long (default: never)",
              [&](const std::string& text) {
                execution.lock_timeout_seconds = to_number<double>(text, "s");
                if (execution.lock_timeout_seconds.value_or(-1) < 0)
                  throw Error("expected a number of 0 or more, such as 300");
              });
}

void add_expect_devices_option(CommandLine& line, Judging& judging) {
  line.option("expect-devices", "N", "fail if fewer cards are selected",
              [&](const std::string& text) { judging.expect_devices = to_whole<int>(text); });
}

void add_run_options(CommandLine& line, Options& options) {
  add_device_options(line, options);
  add_filter_options(line, options.selection);
  line.option("bus-limit", "GB_PER_S", "the ceiling of the bus, in place of the one that is detected",
              [&](const std::string& text) { options.execution.bus_limit = to_positive(text, "gb/s"); });
  add_seed_option(line, options.execution, "seed of the test data and of generated sequences (default: 1)");
  line.flag("exhaust-memory", "also run the checks that fill the device's memory", options.selection.exhaust_memory);
  add_known_failure_options(line, options.judging);
  line.option("jobs", "N", "run the untimed checks of this many devices side by side (default: 1)",
              [&](const std::string& text) {
                if ((options.execution.jobs = to_number<int>(text).value_or(0)) < 1)
                  throw Error("expected a whole number of 1 or more");
              });
  add_lock_timeout_option(line, options.execution);
}

void add_baselines_option(CommandLine& line, Judging& judging) {
  line.text("baselines", "DIR", "the folder of baselines (default: baselines)", judging.baselines);
}

void add_host_class_option(CommandLine& line, Judging& judging) {
  line.option("host-class", "NAME",
              "the name under which rates are stored (default: from the CPU model and its usable cores)",
              [&](const std::string& text) { judging.host_class = model::with_cpu_named(text); });
}

void add_tolerance_options(CommandLine& line, Judging& judging) {
  line.option("tolerance", "PERCENT", "a bandwidth may be this much slower (default: the baseline's own, else 10)",
              [&](const std::string& text) { judging.tolerance_percent = to_percent(text); });
  line.option("overhead-tolerance", "PERCENT",
              "short commands may be this much slower (default: the baseline's own, else 50: twice as long)",
              [&](const std::string& text) { judging.overhead_tolerance_percent = to_percent(text); });
}

void add_strict_options(CommandLine& line, Judging& judging) {
  judging.strict = true;
  line.option("no-strict", "", "do not exit 2 for a missing baseline, or if much is inconclusive",
              [&](const std::string& text) { judging.strict = !to_switch(text); });
  line.flag("strict", "the default: green must mean checked; it outranks --no-strict", judging.strict);
}

void add_judging_options(CommandLine& line, Judging& judging) {
  add_baselines_option(line, judging);
  add_host_class_option(line, judging);
  add_tolerance_options(line, judging);
  add_strict_options(line, judging);
  add_expect_devices_option(line, judging);
  line.text("expect-driver", "GLOB", "fail if a device's driver version does not match", judging.expect_driver);
}

}  // namespace clgate::tools
