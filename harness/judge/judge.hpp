#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "baseline/baseline.hpp"
#include "judge/known_failures.hpp"
#include "judge/policy.hpp"
#include "model/results.hpp"

namespace clgate::judge {

struct Ruling {
  model::Judgement judgement;
  bool wants_more = false;  ///< another process could change it
};

/// Turns the observations of one device into verdicts. It reads no file and no clock.
class Judge {
 public:
  Judge(std::optional<baseline::Baseline> baseline, const model::DeviceInfo& device, std::string host_class,
        model::Options options);

  /// Judges every check of `result` anew, and its rates as curves. Returns the checks that another process could
  /// settle.
  std::set<std::string> judge(model::DeviceResult& result, const Policy& policy) const;

  /// For a check that is no rate. Of a rate it says only what holds whatever its figures.
  Ruling judge(const model::CheckInfo& check, const model::Observation& observation, const Policy& policy) const;

  /// Whether an update should measure the rates of `result` in another process.
  bool lacks_calm_processes(const model::DeviceResult& result) const;

  /// Adds what concerns the device as a whole: cliffs, what changed since the baseline, and a baseline that is missing.
  void conclude(model::DeviceResult& result, const model::HostRun& run) const;

  const KnownFailures& known() const { return known_; }

 private:
  const baseline::HostClass* host() const;
  bool has_stored_rate(const std::string& id) const;
  const baseline::StoredTrait* stored_trait(const std::string& id) const;

  Ruling judge_failure(const model::CheckInfo& check, const model::Observation& observation,
                       const Policy& policy) const;
  model::Judgement judge_not_run(const model::CheckInfo& check, const model::Observation& observation) const;
  std::optional<model::Judgement> judge_fix(const model::CheckInfo& check, const model::Observation& observation) const;
  std::optional<model::Judgement> judge_link(const model::Observation& observation) const;
  model::Judgement judge_absence(const model::CheckInfo& check, const model::Observation& observation) const;
  model::Judgement judge_unrecorded(const model::CheckInfo& check, bool per_host, const std::string& seen) const;
  Ruling judge_trait(const model::CheckInfo& check, const model::Observation& observation, const Policy& policy) const;
  void note_changes(model::DeviceResult& result, const model::HostRun& run) const;

  std::optional<baseline::Baseline> baseline_;
  KnownFailures known_;
  std::string driver_version_;
  std::string host_class_;
  model::Options options_;
};

/// The two answers of a trait that rests on timing must lie this far apart for it to gate.
inline constexpr double kTraitMargin = 3;

/// Whether clgate has added or changed the case since this section of the baseline was recorded. A contract that has
/// become a trait is such a change.
bool is_newer_than(const model::CheckInfo& check, const baseline::Baseline& baseline, const baseline::Section& section);

/// The link that a check saw, if every host of the class had more lanes; else empty. Where no slot is in sight, the
/// check itself cannot tell a link that lost lanes from one that was wired with fewer.
std::string narrowed_link(const model::Observation& observation, const baseline::HostClass& host);

/// Whether a check that passed did all that it takes to meet its known failure.
bool could_show_failure(const model::CheckInfo& check, const model::Observation& pass,
                        const model::Selection& selection);

/// Whether a failure is sure to be one: neither a suspect that too few processes saw, nor perhaps the environment's.
bool is_established(const model::Observation& failure);

/// The name by which failures of one bug are grouped; empty if nothing but the signature is known.
std::string bug_of(const model::Observation& failure);

/// Whether a trait is stored with its host class.
bool is_per_host(const model::CheckInfo& check, const model::Trait& trait);

}  // namespace clgate::judge
