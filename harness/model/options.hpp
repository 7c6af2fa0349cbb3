#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/check.hpp"

namespace clgate::model {

/// Which devices and checks a run takes.
struct Selection {
  std::vector<std::string> devices;
  std::string icd;
  std::string filter = "*";
  std::string exclude;
  Profile profile = Profile::standard;
  bool no_timing = false;
  bool exhaust_memory = false;

  bool operator==(const Selection&) const = default;
};

/// What the checks run with.
struct Execution {
  double timeout_seconds = 60;
  std::optional<double> bus_limit;
  std::uint64_t seed = 1;

  bool operator==(const Execution&) const = default;
};

/// What a run is held to, and what it makes of known failures.
struct Judging {
  std::string baselines = "baselines";
  std::string host_class;
  bool strict = false;
  std::optional<double> tolerance_percent;  ///< of bandwidths; if given, it outranks the tolerances in the baseline
  std::optional<double> overhead_tolerance_percent;
  bool no_built_in = false;
  bool retry_avoided = false;
  std::optional<int> expect_devices;
  std::string expect_driver;

  bool operator==(const Judging&) const = default;
};

/// How a run was asked for, as its results record it. The defaults are those of the command line.
struct Options {
  Selection selection;
  Execution execution;
  Judging judging;
  std::string out;  ///< the folder that the results were written to

  bool operator==(const Options&) const = default;
};

inline constexpr double kDefaultTolerancePercent = 10;
inline constexpr double kDefaultOverheadTolerancePercent = 50;

/// Whether the filter, the profile and the other options take in this check.
bool selects(const Selection& selection, const CheckInfo& check);

/// Whether neither --filter nor --exclude leaves anything out.
bool selects_every_suite(const Selection& selection);

}  // namespace clgate::model
