#pragma once

// Every verdict on a check is made here: in judge.cpp, and for rates in rates.cpp.

#include <set>
#include <string>

#include "judge/known_failures.hpp"
#include "judge/policy.hpp"
#include "judge/reference.hpp"

namespace clgate::judge {

/// Turns the observations of one card into verdicts and their causes. It reads no file and no clock.
class Judge {
 public:
  /// For a device of `run`, of which only the host, the versions and the options count.
  Judge(Reference reference, const model::HostRun& run, const model::DeviceInfo& device);

  /// Judges every check of `result` anew, and its rates as curves. Returns the checks that another process could
  /// settle.
  std::set<std::string> judge(model::DeviceResult& result, const Policy& policy) const;

  /// For a check that is no rate. Of a rate it says only what holds whatever its figures.
  model::Judgement judge(const model::CheckInfo& check, const model::Observation& seen) const;

  /// Adds what concerns the card as a whole: its reference, its cliffs, and what has changed since.
  void conclude(model::DeviceResult& result) const;

  /// Whether an update should measure the rates of `result` in another process.
  bool lacks_calm_processes(const model::DeviceResult& result) const;

  const Reference& reference() const { return reference_; }
  const KnownFailures& known() const { return known_; }
  KnownFailures& known() { return known_; }  ///< to show it the probes, before anything is judged

 private:
  model::Judgement judge_failure(const model::CheckInfo& check, const model::Observation& seen) const;
  model::Judgement judge_not_run(const model::CheckInfo& check, const model::Observation& seen) const;
  model::Judgement judge_absence(const model::CheckInfo& check, const model::Observation& seen) const;
  model::Judgement judge_trait(const model::CheckInfo& check, const model::Trait& trait) const;
  model::Judgement judge_unrecorded(const model::CheckInfo& check, bool per_host) const;
  std::optional<model::Judgement> judge_fix(const model::CheckInfo& check, const model::Observation& pass) const;
  bool is_later_than(const std::string& release) const;

  Reference reference_;
  KnownFailures known_;
  model::Card card_;
  std::string kernel_;
  std::string release_;
  model::Options options_;
};

/// Whether another process could change the verdict on a check that is not judged as part of a curve.
bool wants_more(const model::CheckResult& check, const Policy& policy);

/// The two answers of a trait that rests on timing must lie this far apart for it to gate.
inline constexpr double kTraitMargin = 3;

/// The link that a check saw, if every recording had more lanes; else empty. Where no slot is in sight, the check
/// itself cannot tell a link that lost lanes from one that was wired with fewer.
std::string narrowed_link(const model::Observation& seen, const Reference& reference);

/// Whether a check that passed did all that it takes to meet its known failure.
bool could_show_failure(const model::CheckInfo& check, const model::Observation& pass,
                        const model::Selection& selection);

/// Whether a failure is sure to be one: neither a suspect that too few processes saw, nor perhaps the environment's.
bool is_established(const model::Observation& failure);

/// The name by which failures of one bug are grouped; empty if nothing but the signature is known.
std::string bug_of(const model::Observation& failure);

}  // namespace clgate::judge
