#pragma once

// The options that several commands, and the bare GoogleTest program, share.

#include <string>

#include "model/options.hpp"
#include "options/command_line.hpp"

namespace clgate::tools {

/// Each throws Error with what was expected.
double to_positive_number(const std::string& text);
double to_percent(const std::string& text);

void add_driver_options(CommandLine& line, model::Options& options);
void add_device_options(CommandLine& line, model::Options& options);
void add_filter_options(CommandLine& line, model::Options& options);
void add_seed_option(CommandLine& line, model::Options& options, const std::string& help);
void add_no_built_in_option(CommandLine& line, model::Options& options);

/// That one, and --retry-avoided.
void add_known_failure_options(CommandLine& line, model::Options& options);

/// All of the above.
void add_selection(CommandLine& line, model::Options& options);

void add_baselines_option(CommandLine& line, model::Options& options);
void add_host_class_option(CommandLine& line, model::Options& options);
void add_tolerance_options(CommandLine& line, model::Options& options);

/// The three above, --strict and the expectations.
void add_judging(CommandLine& line, model::Options& options);

}  // namespace clgate::tools
