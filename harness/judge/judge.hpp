#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "baseline/baseline.hpp"
#include "baseline/deviations.hpp"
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
  Judge(std::optional<baseline::Baseline> baseline, std::vector<baseline::Deviation> deviations, std::string host_class,
        model::Options options);

  /// Judges every check of `result` anew, and its rates as curves. Returns the checks that another process could
  /// settle.
  std::set<std::string> judge(model::DeviceResult& result, const Policy& policy) const;

  /// For a check that is no rate. Of a rate it says only what holds whatever its figures.
  Ruling judge(const model::CheckInfo& check, const model::Observation& observation, const Policy& policy) const;

  /// Whether an update should measure the rates of `result` in another process.
  bool lacks_calm_processes(const model::DeviceResult& result) const;

  /// The listed failure that keeps a check from being run, or null.
  const baseline::KnownFailure* reason_to_skip(const std::string& id) const;

  /// The listed failure that this observation is, or null.
  const baseline::KnownFailure* excuse_for(const std::string& id, const model::Observation& observation) const;

  /// Adds what concerns the device as a whole: cliffs, what changed since the baseline, and a baseline that is missing.
  void conclude(model::DeviceResult& result, const std::string& kernel) const;

  const std::vector<baseline::Deviation>& deviations() const { return deviations_; }

 private:
  std::vector<const baseline::KnownFailure*> listed_for(const std::string& id) const;
  const baseline::HostClass* host() const;
  bool has_stored_rate(const std::string& id) const;
  const baseline::StoredTrait* stored_trait(const std::string& id) const;

  model::Judgement judge_failure(const model::CheckInfo& check, const model::Observation& observation) const;
  model::Judgement judge_absence(const model::CheckInfo& check, const model::Observation& observation) const;
  model::Judgement judge_unrecorded(const model::CheckInfo& check, bool per_host, const std::string& seen) const;
  Ruling judge_trait(const model::CheckInfo& check, const model::Observation& observation, const Policy& policy) const;
  void note_changes(model::DeviceResult& result, const std::string& kernel) const;

  std::optional<baseline::Baseline> baseline_;
  std::vector<baseline::Deviation> deviations_;
  std::string host_class_;
  model::Options options_;
  std::vector<std::string> known_globs_;
};

/// The id of the problem that a strict run has without a baseline.
inline constexpr const char* kMissingBaseline = "Run.Baseline";

/// The two answers of a trait that rests on timing must lie this far apart for it to gate.
inline constexpr double kTraitMargin = 3;

/// Whether a trait is stored with its host class.
bool is_per_host(const model::CheckInfo& check, const model::Trait& trait);

}  // namespace clgate::judge
