#pragma once

#include <optional>
#include <vector>

#include "judge/compare.hpp"
#include "runner/discovery.hpp"
#include "runner/host_run.hpp"
#include "runner/reproducers.hpp"

namespace clgate::runner {

/// What gives a run its references in place of the baselines: the driver of --against, or the results of
/// --against-results.
class OldSide {
 public:
  /// `devices` are all that the new side offers. Throws Error if the old side has none, or is the very driver under
  /// test. A card that only the old driver has becomes a problem of `run`.
  OldSide(Workers& workers, Progress& progress, model::HostRun& run, const std::vector<model::DeviceInfo>& devices,
          const Baselines& stored);

  /// Turns to a device, which must be locked. The old driver has run nothing on it yet.
  judge::Reference turn_to(Workers& workers, const model::DeviceInfo& device,
                           const std::vector<model::CheckInfo>& catalogue);

  /// For that device, and the judge of its new driver. They are empty unless there is an old driver to run.
  Assistants assistants_for(judge::Judge& judge);

 private:
  void read_old_results();
  void find_old_devices(Workers& workers);
  judge::Reference reference() const;
  bool run_old_driver(std::vector<model::CheckInfo> checks);
  void forget_passes();
  judge::Measurements measure(std::vector<std::string> ids);

  Progress& progress_;
  const model::HostRun& run_;
  const Baselines& stored_;
  std::vector<model::DeviceInfo> old_devices_;                 ///< of the old driver
  std::vector<model::HostRun> old_runs_;                       ///< for a driver, one
  std::map<std::string, std::vector<judge::Source>> sources_;  ///< by the selector of the new side's device

  // Of the device in turn.
  os::OwnFiles no_files_;
  Logs no_logs_{no_files_};
  model::DeviceInfo device_;
  model::DeviceResult* old_result_ = nullptr;
  std::set<std::string> asked_;
  bool has_run_all_ = false;
  protocol::Job job_;
  std::optional<judge::Judge> judge_;
  std::optional<Reproducers> reproducers_;
  std::optional<DeviceChecker> checker_;
};

}  // namespace clgate::runner
