#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "model/results.hpp"

namespace clgate::model {

enum class ExitStatus { passed = 0, failed = 1, could_not_run = 2, nothing_judged = 3 };
constexpr auto names_of(ExitStatus) { return std::array{"passed", "failed", "could not run", "nothing judged"}; }

/// A curve that could hide this much of a slowdown is inconclusive.
inline constexpr double kBlindShare = 0.25;

/// A skip says nothing, so that any other verdict is worse.
bool is_worse(Verdict candidate, Verdict reference);

/// Of two results for one curve, the worse is kept.
void add_curve(std::vector<CurveResult>& curves, CurveResult part);

/// Why a strict run cannot vouch for a device.
struct Doubt {
  std::string text;
  std::string cause;  ///< that of the curves that could not be judged; empty if the doubt is not about curves
};

/// Counts verdicts, of checks and of problems, and applies the rules that hold for a whole run.
class Tally {
 public:
  Tally() = default;
  explicit Tally(const Results& results);

  void add(const HostRun& run);
  void add(const DeviceResult& device, bool strict);
  void add(Verdict verdict) { ++counts_.at(static_cast<std::size_t>(verdict)); }

  std::size_t count(Verdict verdict) const { return counts_.at(static_cast<std::size_t>(verdict)); }

  const std::vector<Doubt>& doubts() const { return doubts_; }

  ExitStatus status() const;

 private:
  std::array<std::size_t, names_of(Verdict{}).size()> counts_{};
  std::size_t not_run_ = 0;  ///< known failures that are listed as not to be run
  std::vector<Doubt> doubts_;
};

}  // namespace clgate::model
