#include "judge/known_failures.hpp"

#include <algorithm>

#include "model/failure.hpp"
#include "model/text.hpp"
#include "sequence/features.hpp"

namespace clgate::judge {
namespace {

using baseline::Deviation;
using baseline::KnownFailure;
using model::Observation;

bool covers(const Deviation& deviation, const std::string& id) {
  return std::ranges::any_of(deviation.checks, [&](const std::string& glob) { return model::matches_glob(glob, id); });
}

/// An entry that only skips need not say how the check fails.
bool has_signature(const KnownFailure& known, const Observation& failure) {
  return (known.skip && known.signature.empty()) || model::matches_glob(known.signature, failure.signature);
}

bool avoids_part_of(const KnownFailure& known, const model::ShrunkFailure& shrunk) {
  return std::ranges::any_of(model::split(shrunk.features, "; "), [&](const std::string& part) {
    const std::vector<std::string> features = model::split(part, "+");
    return sequence::is_left_out({features.begin(), features.end()}, {known.avoid.begin(), known.avoid.end()});
  });
}

}  // namespace

const std::string& bug_of(const KnownFailure& failure) { return failure.bug.empty() ? failure.reason : failure.bug; }

KnownFailures::KnownFailures(const Reference& reference, const model::DeviceInfo& device, const model::Judging& judging)
    : stored_(reference.known_failures),
      seen_(reference.ran),
      built_in_(baseline::list_for(device)),
      retries_avoided_(judging.retry_avoided) {
  if (judging.no_built_in) built_in_.failures.clear();
  for (const auto& [id, failure] : stored_) {
    if (id.find_first_of("*?[") != std::string::npos) stored_globs_.push_back(id);
  }
  model::DeviceInfo before = device;
  before.driver_version = reference.device.driver_version;
  of_stored_release_ = baseline::list_for(before).failures;
}

std::vector<ListedFailure> KnownFailures::listed_for(const std::string& id) const {
  std::vector<ListedFailure> listed;
  if (const KnownFailure* exact = stored_for(id)) listed.push_back({exact});
  for (const std::string& glob : stored_globs_) {
    if (model::matches_glob(glob, id)) listed.push_back({&stored_.at(glob)});
  }
  for (const Deviation& deviation : built_in_.failures) {
    if (covers(deviation, id)) listed.push_back({&deviation, true});
  }
  return listed;
}

const KnownFailure* KnownFailures::reason_to_skip(const std::string& id) const {
  if (retries_avoided_) return nullptr;
  for (const ListedFailure& listing : listed_for(id)) {
    if (listing.failure->skip) return listing.failure;
  }
  for (const Deviation& deviation : built_in_.precautions) {
    if (deviation.skip && covers(deviation, id)) return &deviation;
  }
  return nullptr;
}

std::set<std::string> KnownFailures::avoided(bool in_probe) const {
  std::set<std::string> features;
  if (retries_avoided_) return features;
  for (const auto& [id, failure] : stored_) {
    if (!in_probe || failure.probe.empty() || failure.skip) features.insert(failure.avoid.begin(), failure.avoid.end());
  }
  for (const Deviation& deviation : built_in_.precautions)
    features.insert(deviation.avoid.begin(), deviation.avoid.end());
  return features;
}

std::set<std::string> KnownFailures::avoided_by(const std::string& id) const {
  std::set<std::string> features = avoided();
  for (const ListedFailure& listing : listed_for(id)) {
    for (const std::string& feature : listing.failure->avoid) features.erase(feature);
  }
  for (const Deviation& deviation : built_in_.precautions) {
    if (retries_avoided_ || covers(deviation, id)) continue;
    features.insert(deviation.avoid.begin(), deviation.avoid.end());
  }
  return features;
}

std::map<std::string, const KnownFailure*> KnownFailures::probes() const {
  std::map<std::string, const KnownFailure*> found;
  for (const auto& [id, failure] : stored_) {
    if (!failure.probe.empty()) found[id] = &failure;
  }
  return found;
}

std::optional<ListedFailure> KnownFailures::entry_by_features(const Observation& failure) const {
  const auto is_it = [&](const KnownFailure& known) {
    return failure.shrunk && has_signature(known, failure) && avoids_part_of(known, *failure.shrunk);
  };
  for (const auto& [id, known] : stored_) {
    if (is_it(known)) return ListedFailure{&known};
  }
  for (const Deviation& deviation : built_in_.failures) {
    if (is_it(deviation)) return ListedFailure{&deviation, true};
  }
  return std::nullopt;
}

std::optional<ListedFailure> KnownFailures::entry_for(const std::string& id, const Observation& failure) const {
  if (!has_failed(failure)) return std::nullopt;
  if (const auto by_features = entry_by_features(failure)) return by_features;
  for (const ListedFailure& listing : listed_for(id)) {
    if (has_signature(*listing.failure, failure)) return listing;
  }
  return std::nullopt;
}

std::optional<ListedFailure> KnownFailures::excuse_for(const std::string& id, const Observation& failure) const {
  const std::optional<ListedFailure> entry = entry_for(id, failure);
  // Sequences that passed without a feature say nothing about it, and nor does one pass about a race.
  if (!entry || !entry->is_built_in || !saw_pass(id) || entry_by_features(failure)) return entry;
  const auto was_flaky = [&](const Deviation& deviation) {
    return deviation.flaky && covers(deviation, id) && has_signature(deviation, failure);
  };
  return std::ranges::any_of(of_stored_release_, was_flaky) ? entry : std::nullopt;
}

bool KnownFailures::saw_pass(const std::string& id) const {
  return seen_.contains(id) && std::ranges::all_of(listed_for(id), &ListedFailure::is_built_in);
}

}  // namespace clgate::judge
