#pragma once

// Which known bugs a device has, as their probes show in this run, and what follows for each check.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "baseline/deviations.hpp"
#include "judge/reference.hpp"
#include "protocol/messages.hpp"

namespace clgate::judge {

/// What the probe of a bug has said.
enum class Presence {
  assumed,  ///< it has no probe, or that is still to be run, so a failure with its symptom is all the evidence there is
  shown,
  absent,   ///< the probe passed, or failed in another way
  unknown,  ///< the probe could not run
};

/// An entry of the reference, or of a built-in list.
struct KnownBug {
  baseline::KnownFailure entry;
  std::vector<std::string> checks;  ///< globs of ids; an entry of the reference has its key
  std::string probe;                ///< the entry's, or its own check where that must be run first; else empty
  bool is_built_in = false;
  bool is_likely = true;  ///< false if this release was tried and did not have it
  Presence presence = Presence::assumed;

  bool names(const std::string& id) const;

  /// Whether one of its symptoms is a hang.
  bool can_hang() const;

  /// In how many fresh processes its probe must pass.
  int passes_for_absence() const;
};

/// The name by which results of one known failure are grouped.
const std::string& bug_of(const baseline::KnownFailure& failure);

/// All that is known against one device. The reference's entries come before the built-in ones.
class KnownFailures {
 public:
  KnownFailures(const Reference& reference, const model::DeviceInfo& device, const model::Judging& judging);

  /// The bugs that are still to be probed before these checks can run. Where a crash costs only one check,
  /// the probes of built-in crashes can wait for a failure, which is cheaper than running them all.
  std::vector<const KnownBug*> to_probe_before(const std::vector<model::CheckInfo>& checks,
                                               bool survives_crashes = true) const;

  /// The bugs that would explain this failure, and are still to be probed.
  std::vector<const KnownBug*> to_probe_after(const std::string& id, const model::Observation& failure) const;

  /// Takes in what a probe saw, in place of any earlier try.
  void see(const std::string& probe, const model::Observation& seen);

  /// The same for all probes of stored results. Where those have none, the check of that id stands in,
  /// and without that too the probe counts as one that could not run.
  void see(const model::DeviceResult& result);

  /// The bug that keeps a check from being started, or null.
  const KnownBug* reason_to_skip(const std::string& id) const;

  /// That bug, or the one at whose feature the check stopped.
  const KnownBug* reason_for(const std::string& id, const model::Observation& not_run) const;

  /// For a worker that is to run these checks.
  protocol::Precautions precautions_for(const std::vector<std::string>& ids) const;

  /// The features of the bugs that this device may have, and that `other` does not list.
  std::set<std::string> features_beyond(const KnownFailures& other) const;

  /// The reference's own entry under exactly this id, or null.
  const KnownBug* stored_for(const std::string& id) const;

  /// Every bug that names this check.
  std::vector<const KnownBug*> listed_for(const std::string& id) const;

  /// The bug that this failure looks like, whether or not it may excuse it: one that is present, if there is one.
  const KnownBug* bug_like(const std::string& id, const model::Observation& failure) const;

  /// The same, if the bug is present.
  const KnownBug* bug_behind(const std::string& id, const model::Observation& failure) const;

  /// The same, unless the reference saw the check pass.
  const KnownBug* excuse_for(const std::string& id, const model::Observation& failure) const;

  /// Whether the failure would be excused, but for a probe that could not run.
  bool is_in_doubt(const std::string& id, const model::Observation& failure) const;

  /// Whether the reference ran the check and has no known failure for it.
  bool saw_pass(const std::string& id) const;

  const std::vector<KnownBug>& all() const { return bugs_; }

 private:
  std::vector<const KnownBug*> bugs_like(const std::string& id, const model::Observation& failure) const;
  bool awaits_probe(const KnownBug& bug) const;
  protocol::Precautions precautions_by_feature() const;
  void index_last_bug();

  std::vector<KnownBug> bugs_;
  std::map<std::string, std::size_t> by_id_;  ///< the places of the reference's entries
  // The places of all others, by the ids that they list and by the check of each glob, which is "" if that is a glob
  // too.
  std::map<std::string, std::set<std::size_t>> by_listed_id_;
  std::map<std::string, std::set<std::size_t>, std::less<>> by_family_;
  std::set<std::string> seen_;
  std::set<std::string> probed_;
  bool retries_avoided_;
};

}  // namespace clgate::judge
