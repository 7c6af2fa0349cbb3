#pragma once

#include <optional>
#include <string>
#include <vector>

#include "baseline/baseline.hpp"
#include "baseline/deviations.hpp"
#include "baseline/rates.hpp"
#include "model/results.hpp"
#include "stats/stop_rule.hpp"

namespace clgate::baseline {

/// Turns the observations of one device into verdicts. It reads no file and no clock.
class Judge {
 public:
  Judge(std::optional<Baseline> baseline, std::vector<Deviation> deviations, std::string host_class,
        model::Options options);

  /// `policy` says how many processes a failure needs, and how many there can be.
  Ruling judge(const model::CheckInfo& check, const model::Observation& observation, const stats::Policy& policy) const;

  /// The listed failure that keeps a check from being run, or null.
  const KnownFailure* reason_to_skip(const std::string& id) const;

  /// The listed failure that this observation is, or null.
  const KnownFailure* excuse_for(const std::string& id, const model::Observation& observation) const;

  /// Adds what concerns the device as a whole: cliffs, what changed since the baseline, and a baseline that is missing.
  void conclude(model::DeviceResult& result, const std::string& kernel) const;

  const std::vector<Deviation>& deviations() const { return deviations_; }

 private:
  std::vector<const KnownFailure*> listed_for(const std::string& id) const;
  const HostClass* host() const;
  const StoredRate* stored_rate(const std::string& id) const;
  const StoredTrait* stored_trait(const std::string& id) const;

  model::Judgement judge_failure(const model::CheckInfo& check, const model::Observation& observation) const;
  model::Judgement judge_absence(const model::CheckInfo& check, const model::Observation& observation) const;
  model::Judgement judge_unrecorded(const model::CheckInfo& check, bool per_host, const std::string& seen) const;
  Ruling judge_trait(const model::CheckInfo& check, const model::Observation& observation,
                     const stats::Policy& policy) const;
  Ruling judge_measurement(const model::CheckInfo& check, const model::Measurement& measurement,
                           const stats::Policy& policy) const;
  void name_new_cliffs(model::DeviceResult& result) const;

  std::optional<Baseline> baseline_;
  std::vector<Deviation> deviations_;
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

}  // namespace clgate::baseline
