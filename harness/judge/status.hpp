#pragma once

// From verdicts to the exit status. Every command and report gets its status here.

#include <array>
#include <vector>

#include "model/health.hpp"
#include "model/results.hpp"

namespace clgate::judge {

/// A skip says nothing, so that any other verdict is worse.
bool is_worse(model::Verdict candidate, model::Verdict reference);

/// Of two results for one curve, the worse is kept.
void add_curve(std::vector<model::CurveResult>& curves, model::CurveResult part);

/// Counts the verdicts of a card, a host or a fleet, and gathers the doubts about it.
class Tally {
 public:
  Tally() = default;
  explicit Tally(const model::Results& results);

  void add(model::Verdict verdict, std::size_t count = 1) { counts_.at(static_cast<std::size_t>(verdict)) += count; }
  void add(const std::vector<model::Problem>& problems);
  void add(const model::DeviceResult& device, bool strict);
  void add(const Tally& part);
  void add_outlier() { has_outlier_ = true; }

  std::size_t count(model::Verdict verdict) const { return counts_.at(static_cast<std::size_t>(verdict)); }
  std::size_t red() const { return count(model::Verdict::fail) + count(model::Verdict::error); }
  /// All checks, and those that got an answer to their question.
  std::size_t checks() const { return checks_; }
  std::size_t judged() const { return judged_; }
  const std::vector<model::Doubt>& doubts() const { return doubts_; }

  model::ExitStatus status() const;

 private:
  std::array<std::size_t, names_of(model::Verdict{}).size()> counts_{};
  std::size_t checks_ = 0;
  std::size_t judged_ = 0;
  std::vector<model::Doubt> doubts_;
  bool has_outlier_ = false;
};

/// Of `clgate health`. A card that is busy does not count against its node.
model::ExitStatus status_of(model::Health health);

}  // namespace clgate::judge
