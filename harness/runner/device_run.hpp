#pragma once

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

/// Runs, confirms and judges the checks on the device of `result`, and fills in its checks and problems. `follow_up`
/// may add to what was observed, before it is judged. With `measure_old`, each rate is measured in pairs.
void run_checks(model::DeviceResult& result, const std::vector<model::CheckInfo>& checks, Purpose purpose,
                const judge::Judge& judge, Supervisor& supervisor, Progress& progress,
                const std::function<void()>& follow_up, const MeasureOld& measure_old = {});

}  // namespace clgate::runner
