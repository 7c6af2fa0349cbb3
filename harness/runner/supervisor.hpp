#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "judge/judge.hpp"
#include "model/results.hpp"
#include "os/stopwatch.hpp"
#include "runner/culprits.hpp"
#include "runner/journal_writer.hpp"
#include "runner/logs.hpp"
#include "runner/progress.hpp"
#include "runner/workers.hpp"

namespace clgate::runner {

struct FinishedCheck {
  std::string id;
  model::Observation observation;
  double seconds = 0;
  Conduct conduct;
  std::vector<std::string> after;  ///< of a failure: the checks that its worker had run before it
};

/// Whether other workers may use the device meanwhile. Checks beyond `standard` take much memory.
inline bool may_have_company(const model::CheckInfo& check) {
  return !check.runs_alone && !check.per_host && check.profile != model::Profile::deep;
}

/// Runs checks on one device, whatever its driver does: a crash or a hang costs one check, and a new worker takes the
/// rest. It gives up on a device that is gone, and on checks that keep hanging.
class Supervisor {
 public:
  /// `job` has all but the checks. A hang that `judge` excuses counts against nothing.
  Supervisor(Workers& workers, protocol::Job job, const judge::Judge& judge, Progress& progress, Logs& logs,
             DeviceJournal* journal = nullptr);

  /// What each check saw, less those that could not be run.
  std::vector<FinishedCheck> run(std::vector<std::string> ids);

  /// The same for one check alone, with other options.
  std::vector<FinishedCheck> run_with(const model::Execution& execution, const std::string& id);

  /// The same for groups of checks, with a worker for each, as many at a time as the host has room for. That ends at
  /// the first new hang or lost device, which may be the cause of whatever fails from then on: those checks are left to
  /// be run.
  std::vector<FinishedCheck> run_side_by_side(std::vector<std::vector<std::string>> groups);

  /// Told of each check as it ends. If it returns true, the run in progress starts no further worker, and so leaves
  /// checks to be run.
  std::function<bool(const FinishedCheck&)> on_finished;
  bool was_cut_short() const { return is_cut_short_; }

  /// The job for these checks, with the precautions that the probes so far call for.
  protocol::Job job_for(const std::vector<std::string>& ids) const;

  const model::Execution& execution() const { return job_.execution; }
  bool has_peer() const { return job_.peer.has_value(); }
  Workers& workers() const { return workers_; }

  /// What has been seen already: by the run that is resumed, or as a probe.
  std::vector<FinishedCheck>& earlier() { return earlier_; }

  /// False once the device is given up on, or we are told to stop.
  bool can_go_on() const;

  /// Why checks were left out, if they were.
  const std::optional<model::Problem>& trouble() const { return trouble_; }

  /// The first crash or hang after a worker's last check.
  const std::optional<model::Observation>& exit_failure() const { return exit_failure_; }

 private:
  /// One worker's checks, and what it has said of them.
  struct Batch {
    std::vector<std::string> ids;
    std::vector<FinishedCheck> seen;
    std::map<std::string, std::string> facts;
    std::set<std::string> met;
    os::Stopwatch stopwatch;
    std::size_t seen_undisturbed = 0;  ///< how many were seen before a worker beside it hung or lost the device
    int worker = 0;                    ///< in the journal
  };

  protocol::Job begin(Batch& batch);
  void add_finished(Batch& batch, FinishedCheck check);
  void take_message(Batch& batch, protocol::Message& message);

  /// Returns how many of the checks the worker dealt with.
  std::size_t take_end(Batch& batch, const WorkerEnd& end);
  void count_hang(const FinishedCheck& hung, const WorkerEnd& end);
  void check_health(FinishedCheck& after);
  void give_up(const std::string& id, const std::string& message);

  Workers& workers_;
  protocol::Job job_;
  const judge::Judge& judge_;
  Progress& progress_;
  Logs& logs_;
  DeviceJournal* journal_;
  Deadlines deadlines_{.waits_for_exit = true};
  std::map<std::string, int, std::less<>> hangs_by_family_;
  std::set<std::string> probed_crashes_;
  std::vector<FinishedCheck> earlier_;
  int hangs_ = 0;
  int checks_with_wrong_data_ = 0;
  bool given_up_ = false;
  bool is_cut_short_ = false;
  bool was_disturbed_ = false;  ///< from then on, one worker runs at a time
  std::optional<model::Problem> trouble_;
  std::optional<model::Observation> exit_failure_;
};

}  // namespace clgate::runner
