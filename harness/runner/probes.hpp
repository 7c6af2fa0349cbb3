#pragma once

#include <map>
#include <string>
#include <vector>

#include "judge/known_failures.hpp"
#include "model/results.hpp"
#include "runner/supervisor.hpp"

namespace clgate::runner {

/// Runs the probes of one device's known bugs, each in a process of its own, and tells `known` what they saw.
class Probes {
 public:
  Probes(Supervisor& supervisor, judge::KnownFailures& known, const std::vector<model::CheckInfo>& catalogue)
      : supervisor_(supervisor), known_(known), catalogue_(catalogue) {}

  /// Runs those that these checks need. A probe that is one of the checks is not run again for that.
  void run_before(const std::vector<model::CheckInfo>& checks, bool survives_crashes = true);

  /// Runs those that the failures among these results need beyond that.
  void run_after(const std::vector<model::CheckResult>& checks);

  /// The same, and stores all probes in `result`. A probe becomes one of its checks
  /// if it replays an accepted sequence, if it shows a bug that the reference did not have, or if it took the device
  /// down.
  void complete(model::DeviceResult& result);

  /// Tells `known` again what the probes saw, after it has been built anew.
  void recall() const;

  /// By probe, what its last try saw.
  std::map<std::string, model::Observation> seen() const;

 private:
  using Bugs = std::vector<const judge::KnownBug*>;

  void run(const Bugs& bugs);
  void run_once(const Bugs& bugs);
  void run_alone(const std::string& probe, const model::Execution& execution);
  void take(FinishedCheck seen);
  model::Observation replay(const std::string& commands) const;
  const model::CheckInfo* check_of(const std::string& probe) const;

  Supervisor& supervisor_;
  judge::KnownFailures& known_;
  const std::vector<model::CheckInfo>& catalogue_;
  std::map<std::string, FinishedCheck> seen_;  ///< by probe, its last try
};

}  // namespace clgate::runner
