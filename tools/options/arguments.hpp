#pragma once

// The options that several commands, and clgate-suites on its own, share.

#include <string>

#include "model/options.hpp"
#include "options/command_line.hpp"

namespace clgate::tools {

/// Each throws Error with what was expected.
double to_positive_number(const std::string& text);
double to_seconds(const std::string& text);
double to_percent(const std::string& text);

void add_driver_options(CommandLine& line, model::Options& options);
void add_device_options(CommandLine& line, model::Options& options);
void add_filter_options(CommandLine& line, model::Selection& selection);
void add_calls_option(CommandLine& line, model::Selection& selection);
void add_checks_option(CommandLine& line, model::Selection& selection);
void add_shard_option(CommandLine& line, model::Selection& selection);
void add_seed_option(CommandLine& line, model::Execution& execution, const std::string& help);
void add_lock_timeout_option(CommandLine& line, model::Execution& execution);
void add_expect_devices_option(CommandLine& line, model::Judging& judging);
void add_no_built_in_option(CommandLine& line, model::Judging& judging);

/// That one, and --retry-avoided.
void add_known_failure_options(CommandLine& line, model::Judging& judging);

/// The above but --checks, --shard and --expect-devices, with --bus-limit, --exhaust-memory and --jobs: what any
/// command that runs checks takes.
void add_run_options(CommandLine& line, model::Options& options);

void add_baselines_option(CommandLine& line, model::Judging& judging);
void add_host_class_option(CommandLine& line, model::Judging& judging);
void add_tolerance_options(CommandLine& line, model::Judging& judging);

/// Also makes `judging` strict, unless they say otherwise.
void add_strict_options(CommandLine& line, model::Judging& judging);

/// The four above, and the expectations.
void add_judging_options(CommandLine& line, model::Judging& judging);

}  // namespace clgate::tools
