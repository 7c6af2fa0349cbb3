#pragma once

#include <atomic>
#include <vector>

#include "judge/judge.hpp"
#include "judge/points.hpp"
#include "model/results.hpp"
#include "runner/progress.hpp"
#include "runner/supervisor.hpp"

namespace clgate::runner {

enum class Purpose {
  gate,       ///< sample each check until its verdict is clear
  record,     ///< sample rates and traits for a baseline
  reference,  ///< for --against: traits as for a baseline, and each rate once
  describe,   ///< only rates and traits, and a baseline only keeps them from harm
};

/// Folds what another process saw into what was seen before.
void merge(model::Observation& into, model::Observation more);

/// Measures rates once on the driver that --against names.
using MeasureOld = std::function<judge::Measurements(const std::vector<std::string>&)>;

/// What a run calls on. Each may be left as it is.
struct Assistants {
  using Checks = std::vector<model::CheckInfo>;

  std::function<void(const Checks&)> probe_before = [](const Checks&) {};
  std::function<void(const model::CheckResult&)> follow_failure_up = [](const model::CheckResult&) {};
  std::function<void(model::CheckResult&)> shrink = [](model::CheckResult&) {};

  /// May add to what was observed, before it is judged. It is told whether the run was cut short.
  std::function<void(bool)> follow_up = [](bool) {};

  /// Runs the checks on the old driver, unless it has, and renews the judge's reference. If they are the whole run,
  /// those that it passed apart from the others are run again.
  std::function<void(const Checks&, bool is_whole)> ask_old;
  MeasureOld measure_old;  ///< with it, each rate is measured in pairs
};

/// How a run gets to its first failure, and what it does there. It is shared by the runs of a host's devices.
struct Haste {
  std::set<std::string> failed_last_time;
  bool fail_fast = false;
  std::atomic<bool> has_stopped = false;
};

/// Runs, confirms and judges the checks on the device of `result`, and fills in its checks and problems.
void run_checks(model::DeviceResult& result, const std::vector<model::CheckInfo>& checks, Purpose purpose,
                const judge::Judge& judge, Supervisor& supervisor, Progress& progress,
                const Assistants& assistants = {}, Haste* haste = nullptr);

}  // namespace clgate::runner
