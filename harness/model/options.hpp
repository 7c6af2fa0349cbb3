#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/check.hpp"

namespace clgate::model {

/// One of the parts in which a run is made.
struct Shard {
  int index = 1;  ///< from 1
  int count = 1;
  std::string plan;  ///< in results: the same for shards that were dealt from the same checks

  bool operator==(const Shard&) const = default;
};

/// Which devices and checks a run takes.
struct Selection {
  std::vector<std::string> devices;
  std::string icd;
  std::string filter = "*";
  std::string exclude;
  std::string calls;  ///< globs of OpenCL functions, one of which a check must call
  Profile profile = Profile::standard;
  bool no_timing = false;
  bool exhaust_memory = false;
  std::string checks;  ///< the folder of the user's own
  std::optional<Shard> shard;

  bool operator==(const Selection&) const = default;
};

/// What the checks run with.
struct Execution {
  double timeout_seconds = 60;
  std::optional<double> bus_limit;
  std::uint64_t seed = 1;
  bool trace = false;
  bool resume = false;
  bool fail_fast = false;
  int jobs = 1;  ///< how many devices are checked at once
  std::optional<double> lock_timeout_seconds;
  std::map<std::string, std::string> environment;  ///< the variables that choose and steer drivers

  bool operator==(const Execution&) const = default;
};

/// What a run is held to, and what it makes of known failures.
struct Judging {
  std::string baselines = "baselines";
  std::string host_class;
  bool strict = false;                      ///< `run` and `compare` set it, unless they are told not to
  std::optional<double> tolerance_percent;  ///< of bandwidths; if given, it outranks the tolerances in the baseline
  std::optional<double> overhead_tolerance_percent;
  bool no_built_in = false;
  bool retry_avoided = false;
  std::optional<int> expect_devices;
  std::string expect_driver;
  std::string against;          ///< the driver that stands in for a baseline
  std::string against_results;  ///< or the results that do

  bool is_comparison() const { return !against.empty() || !against_results.empty(); }

  bool operator==(const Judging&) const = default;
};

/// How a run was asked for, as its results record it.
struct Options {
  Selection selection;
  Execution execution;
  Judging judging;
  std::string out;  ///< the folder that the results were written to

  bool operator==(const Options&) const = default;
};

/// Filters of the variables that bear on a driver, which results record. These choose the driver.
inline constexpr const char* kChoosingVariables = "OCL_ICD_VENDORS:OCL_ICD_FILENAMES:OPENCL_VENDOR_PATH";
/// These say where its files and cards are. They differ between hosts, and are no part of its fingerprint.
inline constexpr const char* kLocatingVariables = "OPENCL_LAYERS:LD_LIBRARY_PATH:POCL_CACHE_DIR:CUDA_DEVICE_ORDER";
/// Nor are these, with which a scheduler shows a job only its own cards.
inline constexpr const char* kHidingVariables =
    "CUDA_VISIBLE_DEVICES:ROCR_VISIBLE_DEVICES:GPU_DEVICE_ORDINAL:ZE_AFFINITY_MASK";
/// These change what it does.
inline constexpr const char* kSteeringVariables =
    "LD_PRELOAD:POCL_*:CL_CONFIG_*:RUSTICL_*:CLVK_*:OCLGRIND_*:HSA_*:ROC_*:GPU_*_PERCENT:AMD_OCL_*:"
    "NEOReadDebugKeys:IGC_*:GALLIUM_DRIVER:LP_NUM_THREADS:CUDA_FORCE_PTX_JIT:CUDA_LAUNCH_BLOCKING:CUDA_DEVICE_MAX_"
    "CONNECTIONS";

/// Whether the filter, the profile and the other options take in this check.
bool selects(const Selection& selection, const CheckInfo& check);

/// Whether none of --filter, --exclude, --calls and --shard leaves anything out.
bool selects_every_suite(const Selection& selection);

}  // namespace clgate::model
