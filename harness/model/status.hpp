#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "model/results.hpp"

namespace clgate::model {

enum class ExitStatus { passed = 0, failed = 1, could_not_run = 2, nothing_judged = 3 };
constexpr auto names_of(ExitStatus) { return std::array{"passed", "failed", "could not run", "nothing judged"}; }

/// Rates from this size up are the ones that must be conclusive, and that a fleet compares.
inline constexpr std::uint64_t kLargeTransfer = std::uint64_t{1} << 20;

/// Counts verdicts, of checks and of problems, and applies the rules that hold for a whole run.
class Tally {
 public:
  Tally() = default;
  explicit Tally(const Results& results);

  void add(const HostRun& run);
  void add(const DeviceResult& device, bool strict);
  void add(Verdict verdict) { ++counts_.at(static_cast<std::size_t>(verdict)); }

  std::size_t count(Verdict verdict) const { return counts_.at(static_cast<std::size_t>(verdict)); }

  /// Why a strict run cannot vouch for a device, one line a reason.
  const std::vector<std::string>& doubts() const { return doubts_; }

  ExitStatus status() const;

 private:
  std::array<std::size_t, names_of(Verdict{}).size()> counts_{};
  std::size_t not_run_ = 0;  ///< known failures that are listed as not to be run
  std::vector<std::string> doubts_;
};

}  // namespace clgate::model
