#pragma once

// Who outranks whom: the user's baseline, then the built-in list of the driver's release, then that of an older one.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "baseline/deviations.hpp"
#include "judge/reference.hpp"

namespace clgate::judge {

/// A known failure, and who knows it.
struct ListedFailure {
  const baseline::KnownFailure* failure = nullptr;
  bool is_built_in = false;
};

/// The name by which results of one known failure are grouped.
const std::string& bug_of(const baseline::KnownFailure& failure);

/// All that is known against one device.
class KnownFailures {
 public:
  KnownFailures(const Reference& reference, const model::DeviceInfo& device, const model::Judging& judging);

  /// The entry that keeps a check from being run, or null.
  const baseline::KnownFailure* reason_to_skip(const std::string& id) const;

  /// The features to keep out of sequences. A probe must have those that are only avoided for the sake of a probe.
  std::set<std::string> avoided(bool in_probe = false) const;

  /// The same for one check, which may use what the entries that name it avoid, and so shows whether they still hold.
  std::set<std::string> avoided_by(const std::string& id) const;

  /// The baseline's entries that have a probe, by its id.
  std::map<std::string, const baseline::KnownFailure*> probes() const;

  /// The reference's own entry under exactly this id, or null.
  const baseline::KnownFailure* stored_for(const std::string& id) const { return baseline::find_in(stored_, id); }

  /// Every entry for this id, the baseline's first.
  std::vector<ListedFailure> listed_for(const std::string& id) const;

  /// The entry that this failure is, whether or not it may excuse it.
  std::optional<ListedFailure> entry_for(const std::string& id, const model::Observation& failure) const;

  /// The same, unless the entry is a built-in one and the baseline saw the check pass.
  std::optional<ListedFailure> excuse_for(const std::string& id, const model::Observation& failure) const;

  /// Whether the baseline ran the check and has no known failure for it.
  bool saw_pass(const std::string& id) const;

  /// The release whose list stands in for that of the driver's own; else empty.
  const std::string& inherited_from() const { return built_in_.inherited_from; }

 private:
  std::optional<ListedFailure> entry_by_features(const model::Observation& failure) const;

  std::map<std::string, baseline::KnownFailure> stored_;
  std::vector<std::string> stored_globs_;
  std::set<std::string> seen_;
  baseline::BuiltInList built_in_;
  std::vector<baseline::Deviation> of_stored_release_;
  bool retries_avoided_;
};

}  // namespace clgate::judge
