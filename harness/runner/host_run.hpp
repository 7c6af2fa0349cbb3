#pragma once

#include <string>

#include "model/results.hpp"
#include "runner/device_run.hpp"
#include "runner/probes.hpp"
#include "runner/workers.hpp"

namespace clgate::runner {

/// A run that starts now on this host, with no result yet.
model::HostRun new_run(model::Options options);

/// A run on this host that has not finished, with this as its one problem.
model::HostRun unfinished_run(const model::Options& options, const std::string& message);

/// The host class that the options name, or else this machine's.
std::string host_class_of(const model::Judging& judging);

class Reproducers;

/// One device of a run, locked and ready for its checks.
struct LockedDevice {
  Workers& workers;
  model::DeviceResult& result;
  const model::Options& options;
  const protocol::Job& job;
  const std::vector<model::CheckInfo>& checks;
  const std::vector<model::CheckInfo>& catalogue;  ///< in which probes are found
  judge::Judge& judge;
  Progress& progress;
  Reproducers& reproducers;
  Logs& logs;
  DeviceJournal* journal = nullptr;
  Haste* haste = nullptr;
};

/// Runs the selected checks on each selected device, or lets `instead` do so. Reproducers and logs go into `out`, if it
/// is given. Throws Error if it cannot start.
model::HostRun run_host(Workers& workers, Progress& progress, const model::Options& asked_for, Purpose purpose,
                        const os::Path& out = {}, const std::function<void(const LockedDevice&)>& instead = {},
                        const std::set<std::string>& failed_last_time = {});

/// Runs checks on a device, and explains what failed. Its probes are run once, however often that is asked for.
class DeviceChecker {
 public:
  explicit DeviceChecker(const LockedDevice& locked);

  /// Puts them into `result`. `old` has only the members of Assistants that concern the old driver.
  void check(model::DeviceResult& result, const std::vector<model::CheckInfo>& checks, Purpose purpose,
             const Assistants& old = {});

  Supervisor& supervisor() { return supervisor_; }

 private:
  LockedDevice locked_;
  Supervisor supervisor_;
  Probes probes_;
};

/// By device key; nothing for a device that has none.
using Baselines = std::map<std::string, std::optional<baseline::Baseline>>;

/// Those of these devices and of their peers. Throws Error for a bad file.
Baselines load_baselines(const model::Judging& judging, const std::vector<model::DeviceInfo>& devices,
                         const std::vector<model::DeviceInfo>& all_devices);

judge::Reference reference_in(const Baselines& stored, const model::HostRun& run, const model::DeviceInfo& device);

/// Only what the device's baseline skips or avoids. That binds whatever a run is judged against, since it can take a
/// device down.
judge::Reference precautions_in(const Baselines& stored, const model::DeviceInfo& device);

/// The problem of a device whose driver is not the one that the options expect.
std::optional<model::Problem> unexpected_driver(const model::Judging& judging, const model::DeviceInfo& device);

/// The job for a device's workers, less its checks. It has the precautions that hold before any probe.
protocol::Job job_for(const model::Options& options, const model::DeviceInfo& device, const judge::Judge& judge,
                      const std::vector<model::DeviceInfo>& all_devices, const Baselines& stored);

}  // namespace clgate::runner
