#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "baseline/baseline.hpp"
#include "judge/points.hpp"
#include "model/card.hpp"
#include "model/results.hpp"

namespace clgate::judge {

/// What one card is judged against. It comes from a baseline, from old results or from the old side of --against, and
/// the judge does not know which. An empty one stands for having nothing to go by.
struct Reference {
  std::string name;
  model::DeviceInfo device;  ///< only what tells its driver: the version, the fingerprint and the library
  std::map<std::string, baseline::KnownFailure> known_failures;
  std::set<std::string> ran;  ///< every check that it saw run
  std::map<std::string, baseline::StoredTrait> traits;
  std::vector<baseline::Recording> recordings;  ///< none if it has nothing of this host class
  Tolerances tolerances;

  /// The release of clgate that completed it, and the one that completed its host class. What it lacks under a later
  /// release is new, and is not demanded.
  std::string release;
  std::string release_of_host;
  model::Cause without_recordings = model::Cause::no_baseline;
  std::string host_classes;  ///< those that it has in place of this one, for people

  /// Whether a fix fails until it is accepted. A reference that lasts would else let the bug come back unnoticed.
  bool pins_failures = false;
  std::map<std::string, model::Observation> unmeasured;        ///< the traits and rates that it tried in vain
  std::map<std::string, model::Observation> failed_sequences;  ///< cases that generate the same sequences now
  std::vector<model::Problem> problems;                        ///< why it may not be what the user meant
};

/// Contracts and limits are judged without one.
inline bool needs_reference(const model::CheckInfo& check) {
  return check.kind == model::Kind::trait || check.kind == model::Kind::rate;
}

/// What one run saw on one card.
struct Source {
  const model::HostRun* run;
  const model::DeviceResult* device;
};

/// What a baseline holds for the card of a run, under the host class of `result`.
Reference reference_from(const std::optional<baseline::Baseline>& baseline, const model::HostRun& run,
                         const model::DeviceResult& result);

/// What the old runs of one card saw, with their failures as known ones, for a run with these options.
Reference reference_from(const std::vector<Source>& old, const model::Options& options);

}  // namespace clgate::judge
