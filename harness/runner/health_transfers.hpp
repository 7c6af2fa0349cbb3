#pragma once

// The transfers of a health check: two pinned rates, which compare every byte, and the link under load.

#include <list>
#include <string>
#include <vector>

#include "judge/judge.hpp"
#include "model/health.hpp"
#include "runner/host_run.hpp"

namespace clgate::runner {

class HealthTransfers {
 public:
  /// Throws Error for a baseline that cannot be read. One that `options` name must be usable, and one that is merely
  /// found in the usual folder need not be.
  HealthTransfers(Workers& workers, const model::Options& options, double deadline_seconds,
                  const std::vector<model::DeviceInfo>& devices, std::vector<model::DeviceInfo> all_devices);

  /// Tests the devices that `is_wanted` takes, all at once. Slow rates get a second process.
  void run(const std::function<bool(const model::DeviceInfo&)>& is_wanted);

  /// Whether anything failed or was slow, and there is time left to see whether a job has come since.
  bool should_look_again() const;

  /// Adds what was found to the card, whose state is the latest. False if it was not tested to the end.
  bool conclude(model::CardHealth& card, bool is_node_in_use) const;

 private:
  struct Trial {
    Trial(model::DeviceInfo of, judge::Judge by) : device(std::move(of)), judge(std::move(by)) {}

    model::DeviceInfo device;
    judge::Judge judge;
    std::vector<std::string> to_run;
    judge::Measurements rates;
    std::optional<model::Link> link;
    std::vector<model::HealthFinding> findings;
    bool has_no_context = false;
    bool was_run = false;
    double command_seconds = 0;

    bool is_clean() const { return worst_of(findings).health == model::Health::healthy; }
  };

  void run_open_checks();
  void take(Trial& trial, const model::Observation& seen);
  void take_end(Trial& trial, const WorkerEnd& end);
  std::optional<model::HealthFinding> judge_rate(const Trial& trial, const std::string& id, bool is_node_in_use) const;

  Workers& workers_;
  model::Options options_;
  bool are_baselines_named_;
  model::HostRun run_;
  double deadline_seconds_;
  std::vector<model::DeviceInfo> all_devices_;
  Baselines stored_;
  os::TemporaryFolder turn_;
  std::list<Trial> trials_;
  Deadlines deadlines_;
  bool is_time_up_ = false;
};

}  // namespace clgate::runner
