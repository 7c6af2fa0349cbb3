#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "model/doubts.hpp"
#include "model/results.hpp"

namespace clgate::model {

enum class ExitStatus { passed = 0, failed = 1, could_not_run = 2, nothing_judged = 3 };
constexpr auto names_of(ExitStatus) { return std::array{"passed", "failed", "could not run", "nothing judged"}; }

/// A skip says nothing, so that any other verdict is worse.
bool is_worse(Verdict candidate, Verdict reference);

/// Of two results for one curve, the worse is kept.
void add_curve(std::vector<CurveResult>& curves, CurveResult part);

/// Counts verdicts, of checks and of problems, and applies the rules that hold for a whole run.
class Tally {
 public:
  Tally() = default;
  explicit Tally(const Results& results);

  void add(const HostRun& run);
  void add(const DeviceResult& device, bool strict);
  void add(Verdict verdict) { ++counts_.at(static_cast<std::size_t>(verdict)); }

  std::size_t count(Verdict verdict) const { return counts_.at(static_cast<std::size_t>(verdict)); }

  /// All checks, and those that got an answer to their question.
  std::size_t checks() const { return checks_; }
  std::size_t judged() const { return judged_; }

  const std::vector<Doubt>& doubts() const { return doubts_; }

  ExitStatus status() const;

 private:
  std::array<std::size_t, names_of(Verdict{}).size()> counts_{};
  std::size_t checks_ = 0;
  std::size_t judged_ = 0;
  std::vector<Doubt> doubts_;
};

}  // namespace clgate::model
