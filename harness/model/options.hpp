#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/check.hpp"

namespace clgate::model {

/// What a run selects and how it judges. The defaults are those of the command line.
struct Options {
  std::vector<std::string> devices;
  std::string icd;
  std::string filter = "*";
  std::string exclude;
  Profile profile = Profile::standard;
  bool no_timing = false;
  double timeout_seconds = 60;
  std::optional<double> bus_limit;
  std::uint64_t seed = 1;
  bool exhaust_memory = false;
  bool no_built_in = false;
  bool retry_avoided = false;

  std::string baselines = "baselines";
  bool strict = false;
  std::optional<double> tolerance_percent;  ///< of bandwidths; if given, it outranks the tolerances in the baseline
  std::optional<double> overhead_tolerance_percent;
  std::string host_class;
  std::optional<int> expect_devices;
  std::string expect_driver;

  std::string out;  ///< the folder that the results were written to

  bool operator==(const Options&) const = default;
};

inline constexpr double kDefaultTolerancePercent = 10;
inline constexpr double kDefaultOverheadTolerancePercent = 50;

/// Whether the filter, the profile and the other options take in this check.
bool selects(const Options& options, const CheckInfo& check);

/// Whether neither --filter nor --exclude leaves anything out.
bool selects_every_suite(const Options& options);

/// "clgate <subcommand> ..." for a shell, with each option that is not a default and that the subcommand takes.
std::string run_command(const Options& options);
std::string update_command(const Options& options);

/// The command that takes the results of a run into its baseline, with its failures if `with_failures`.
std::string accept_command(const Options& options, bool with_failures);

/// The command that runs one check, or those of a filter, again on one card.
std::string rerun_command(Options options, const std::string& selector, const std::string& checks);

}  // namespace clgate::model
