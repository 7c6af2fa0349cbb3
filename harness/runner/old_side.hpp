#pragma once

#include <optional>
#include <vector>

#include "judge/update.hpp"
#include "runner/discovery.hpp"
#include "runner/host_run.hpp"

namespace clgate::runner {

/// What stands in for the baselines of a run: the driver of --against, or the results of --against-results.
class OldSide {
 public:
  /// Throws Error if that side has no device. One that only it has becomes a problem of `run`. Of the user's baselines,
  /// only what they skip or avoid counts, since it can take a device down.
  OldSide(Workers& workers, Progress& progress, model::HostRun& run, const std::vector<model::DeviceInfo>& devices,
          Baselines stored);

  /// Turns to a device, which must be locked. The old driver runs the checks on it now.
  std::optional<baseline::Baseline> baseline_for(Workers& workers, const model::DeviceInfo& device,
                                                 const std::vector<model::CheckInfo>& checks);

  /// For that device; empty unless there is a driver to measure.
  MeasureOld measurer();

  /// Finishes the verdicts on that device.
  void conclude(model::DeviceResult& result) const;

 private:
  void find_old_devices(Workers& workers);
  std::optional<model::DeviceInfo> counterpart_of(const model::DeviceInfo& device) const;
  void run_old_driver(Workers& workers, const model::DeviceInfo& device, const std::vector<model::CheckInfo>& checks,
                      const baseline::Baseline& precautions);

  Progress& progress_;
  const model::HostRun& run_;
  Baselines stored_;
  std::vector<model::DeviceInfo> old_devices_;
  std::vector<model::HostRun> old_runs_;  ///< for a driver, one

  // Of the device in turn.
  std::vector<judge::Source> sources_;
  Logs no_logs_{{}};
  std::optional<judge::Judge> judge_;
  std::optional<Supervisor> supervisor_;
};

}  // namespace clgate::runner
