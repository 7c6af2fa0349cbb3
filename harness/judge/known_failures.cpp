#include "judge/known_failures.hpp"

#include <algorithm>

#include "model/failure.hpp"
#include "model/text.hpp"
#include "sequence/features.hpp"

namespace clgate::judge {
namespace {

using baseline::KnownFailure;
using model::Observation;

constexpr int kPassesOfRace = 8;
constexpr int kPassesOfSequence = 5;

bool is_glob(const std::string& id) { return id.find_first_of("*?[") != std::string::npos; }

bool matches_any(const std::vector<std::string>& globs, const std::string& id) {
  return std::ranges::any_of(globs, [&](const std::string& glob) { return model::matches_glob(glob, id); });
}

bool is_present(const KnownBug& bug) { return bug.presence == Presence::shown || bug.presence == Presence::assumed; }

bool lists(const KnownFailure& entry, const char* signature) {
  return entry.signature == signature || std::ranges::count(entry.also, signature, &baseline::Symptom::signature) > 0;
}

/// An entry that only skips need not say how the check fails.
bool has_symptom(const KnownFailure& entry, const Observation& failure) {
  const auto is_it = [&](const baseline::Symptom& symptom) { return matches(symptom, failure, entry.flaky); };
  return (entry.skip && entry.signature.empty()) || std::ranges::any_of(entry.symptoms(), is_it);
}

/// Its commands say which data is wrong, so the places of the bytes do not count.
bool shrank_to(const KnownFailure& entry, Observation failure) {
  if (!failure.shrunk) return false;
  failure.wrong_bytes.reset();
  return has_symptom(entry, failure) &&
         std::ranges::any_of(model::split(failure.shrunk->features, "; "), [&](const std::string& part) {
           const std::vector<std::string> features = model::split(part, "+");
           return sequence::is_left_out({features.begin(), features.end()}, {entry.avoid.begin(), entry.avoid.end()});
         });
}

bool was_met(const KnownFailure& entry, const Observation& seen) {
  return std::ranges::any_of(entry.avoid, [&](const std::string& feature) { return seen.met.contains(feature); });
}

/// An entry that names no probe is its own. It need not be run first unless something is left out for it, and a case
/// of random sequences is too long for that.
std::string probe_of(const std::string& id, const KnownFailure& entry) {
  if (entry.skip || !entry.probe.empty()) return entry.probe;
  return entry.avoid.empty() || is_glob(id) || model::suite_of(id) == model::kSequenceSuite ? "" : id;
}

Presence presence_of(const KnownBug& bug, const Observation& seen) {
  const KnownFailure& entry = bug.entry;
  // A race can go any of its ways in a check that it explains.
  const bool takes_any_symptom =
      entry.probe.empty() || baseline::is_sequence(entry.probe) || (entry.flaky && matches_any(bug.checks, bug.probe));
  if (seen.outcome == model::Outcome::completed && seen.left_out.empty()) return Presence::absent;
  if (!has_failed(seen) || seen.external) return entry.probe.empty() ? Presence::assumed : Presence::unknown;
  const bool shows_it =
      takes_any_symptom ? has_symptom(entry, seen) : baseline::matches({entry.signature, entry.bytes}, seen, false);
  return shows_it ? Presence::shown : Presence::absent;
}

}  // namespace

bool KnownBug::names(const std::string& id) const { return id == probe || matches_any(checks, id); }

bool KnownBug::can_hang() const { return std::ranges::any_of(entry.symptoms(), &baseline::Symptom::is_hang); }

int KnownBug::passes_for_absence() const {
  if (entry.flaky && is_likely) return kPassesOfRace;
  return baseline::is_sequence(probe) ? kPassesOfSequence : 1;
}

const std::string& bug_of(const KnownFailure& failure) { return failure.bug.empty() ? failure.reason : failure.bug; }

KnownFailures::KnownFailures(const Reference& reference, const model::DeviceInfo& device, const model::Judging& judging)
    : seen_(reference.ran), retries_avoided_(judging.retry_avoided) {
  for (const auto& [id, entry] : reference.known_failures) {
    by_id_[id] = bugs_.size();
    bugs_.push_back({entry, {id}, probe_of(id, entry)});
    if (is_glob(id)) index_last_bug();
  }
  for (const baseline::Deviation& deviation : baseline::deviations_for(device)) {
    if (judging.no_built_in && !deviation.skip) continue;
    bugs_.push_back({deviation, deviation.checks, deviation.probe, true, !is_listed_without(deviation, device)});
    index_last_bug();
  }
}

void KnownFailures::index_last_bug() {
  const KnownBug& bug = bugs_.back();
  const auto add = [&](const std::string& glob) {
    if (is_glob(glob)) {
      const std::string_view family = model::family_of(glob);
      by_family_[is_glob(std::string(family)) ? "" : std::string(family)].insert(bugs_.size() - 1);
    } else {
      by_listed_id_[glob].insert(bugs_.size() - 1);
    }
  };
  std::ranges::for_each(bug.checks, add);
  add(bug.probe);
}

bool KnownFailures::awaits_probe(const KnownBug& bug) const {
  return !bug.probe.empty() && !probed_.contains(bug.probe) && (!bug.entry.skip || retries_avoided_);
}

std::vector<const KnownBug*> KnownFailures::to_probe_before(const std::vector<model::CheckInfo>& checks,
                                                            bool survives_crashes) const {
  std::set<const KnownBug*> named;
  bool has_sequences = false;
  bool has_all_objects = false;
  bool can_be_stopped = false;
  for (const model::CheckInfo& check : checks) {
    for (const KnownBug* bug : listed_for(check.id)) named.insert(bug);
    has_sequences = has_sequences || model::runs_sequences(check.id);
    has_all_objects =
        has_all_objects || model::family_of(check.id) == model::kSequencesOnAllObjects || model::is_own(check.id);
    can_be_stopped = can_be_stopped || !seen_.contains(check.id);
  }
  std::vector<const KnownBug*> needed;
  for (const KnownBug& bug : bugs_) {
    const auto is_in_sequences = [&](const std::string& feature) {
      return sequence::can_have(feature, has_all_objects);
    };

    const bool may_stop = bug.entry.stops_checks && !bug.entry.avoid.empty() && can_be_stopped &&
                          (!bug.is_built_in || bug.can_hang() || !survives_crashes);
    const bool bears_on_sequences =
        baseline::is_sequence(bug.probe) || std::ranges::any_of(bug.entry.avoid, is_in_sequences);
    if (awaits_probe(bug) && (named.contains(&bug) || may_stop || (has_sequences && bears_on_sequences)))
      needed.push_back(&bug);
  }
  return needed;
}

std::vector<const KnownBug*> KnownFailures::to_probe_after(const std::string& id, const Observation& failure) const {
  std::vector<const KnownBug*> needed = bugs_like(id, failure);
  std::erase_if(needed, [&](const KnownBug* bug) { return !awaits_probe(*bug); });
  return needed;
}

void KnownFailures::see(const std::string& probe, const Observation& seen) {
  probed_.insert(probe);
  for (KnownBug& bug : bugs_) {
    if (bug.probe == probe && !bug.entry.skip) bug.presence = presence_of(bug, seen);
  }
}

void KnownFailures::see(const model::DeviceResult& result) {
  std::set<std::string> missing;
  for (const KnownBug& bug : bugs_) {
    if (!bug.probe.empty() && !baseline::is_sequence(bug.probe) && !result.probes.contains(bug.probe))
      missing.insert(bug.probe);
  }
  for (const auto& [probe, seen] : result.probes) see(probe, seen);
  for (const model::CheckResult& check : result.checks) {
    if (missing.erase(check.info.id) > 0) see(check.info.id, check.observation);
  }
  for (const std::string& probe : missing) see(probe, {model::Outcome::inconclusive});
}

const KnownBug* KnownFailures::stored_for(const std::string& id) const {
  const std::size_t* place = baseline::find_in(by_id_, id);
  return place == nullptr ? nullptr : &bugs_[*place];
}

std::vector<const KnownBug*> KnownFailures::listed_for(const std::string& id) const {
  std::vector<const KnownBug*> listed;
  if (const KnownBug* exact = stored_for(id)) listed.push_back(exact);
  const std::set<std::size_t>* of_id = baseline::find_in(by_listed_id_, id);
  std::set<std::size_t> places = of_id == nullptr ? std::set<std::size_t>() : *of_id;
  for (const std::string_view family : {model::family_of(id), std::string_view()}) {
    const auto found = by_family_.find(family);
    if (found == by_family_.end()) continue;
    for (const std::size_t place : found->second) {
      if (bugs_[place].names(id)) places.insert(place);
    }
  }
  for (const std::size_t place : places) listed.push_back(&bugs_[place]);
  return listed;
}

const KnownBug* KnownFailures::reason_to_skip(const std::string& id) const {
  if (retries_avoided_) return nullptr;
  for (const KnownBug* bug : listed_for(id)) {
    const bool stops_it =
        bug->entry.stops_checks && bug->presence == Presence::shown && id != bug->probe && !model::is_probe(id);
    if (bug->entry.skip || (stops_it && !saw_pass(id))) return bug;
  }
  return nullptr;
}

const KnownBug* KnownFailures::reason_for(const std::string& id, const Observation& not_run) const {
  if (const KnownBug* bug = reason_to_skip(id)) return bug;
  const KnownBug* found = nullptr;
  for (const KnownBug& bug : bugs_) {
    if (!was_met(bug.entry, not_run)) continue;
    if (bug.entry.skip) return &bug;
    if (found == nullptr && bug.entry.stops_checks && is_present(bug)) found = &bug;
  }
  return found;
}

protocol::Precautions KnownFailures::precautions_by_feature() const {
  protocol::Precautions precautions;
  for (const KnownBug& bug : bugs_) {
    const KnownFailure& entry = bug.entry;
    const auto add_to = [&](std::set<std::string>& features) {
      features.insert(entry.avoid.begin(), entry.avoid.end());
    };
    if (bug.presence == Presence::absent) continue;
    add_to(precautions.watched);
    if (awaits_probe(bug)) continue;
    if (lists(entry, model::kDamagesProcess)) add_to(precautions.damaging);
    for (const std::string& feature : bug.presence == Presence::shown ? entry.avoid : std::vector<std::string>()) {
      for (const baseline::Symptom& symptom : entry.symptoms()) precautions.expected[feature].insert(symptom.signature);
    }
    if (retries_avoided_) continue;
    add_to(entry.skip ? precautions.harmful : precautions.avoid);
    if (entry.stops_checks && is_present(bug)) add_to(precautions.stopping);
  }
  return precautions;
}

protocol::Precautions KnownFailures::precautions_for(const std::vector<std::string>& ids) const {
  protocol::Precautions precautions = precautions_by_feature();
  std::set<std::string_view> probes_to_run;
  std::set<std::string> hangs;
  for (const KnownBug& bug : bugs_) {
    if (awaits_probe(bug)) probes_to_run.insert(bug.probe);
    if (bug.can_hang() && is_present(bug)) hangs.insert(bug.entry.avoid.begin(), bug.entry.avoid.end());
  }
  for (const std::string& id : ids) {
    // Only a hang keeps a probe from giving its answer.
    if (probes_to_run.contains(id))
      std::ranges::set_difference(precautions.stopping, hangs,
                                  std::inserter(precautions.own[id], precautions.own[id].end()));
    if (!(precautions.stopping.empty() && precautions.expected.empty()) && saw_pass(id))
      precautions.seen_to_pass.insert(id);
    for (const KnownBug* bug : listed_for(id)) {
      const KnownFailure& entry = bug->entry;
      if (bug->is_built_in && bug->presence == Presence::shown) precautions.explained.insert(id);
      for (const std::string& feature : entry.avoid) {
        const bool another_stops_there =
            precautions.stopping.contains(feature) && !(entry.stops_checks && is_present(*bug));
        if (bug->presence != Presence::absent && !another_stops_there) precautions.own[id].insert(feature);
      }
      // What crashes in one run can damage the process in another.
      if (is_present(*bug) &&
          (lists(entry, model::kDamagesProcess) || (lists(entry, model::kAnyCrash) && !bug->is_built_in)) &&
          id != model::kExitCheck)
        precautions.damaging.insert(id);
    }
  }
  return precautions;
}

std::set<std::string> KnownFailures::features_beyond(const KnownFailures& other) const {
  std::set<std::string> features;
  for (const KnownBug& bug : bugs_) {
    if (!retries_avoided_ && std::ranges::count(other.bugs_, bug.entry, &KnownBug::entry) == 0)
      features.insert(bug.entry.avoid.begin(), bug.entry.avoid.end());
  }
  return features;
}

std::vector<const KnownBug*> KnownFailures::bugs_like(const std::string& id, const Observation& failure) const {
  if (!has_failed(failure)) return {};
  std::vector<const KnownBug*> like;
  for (const KnownBug& bug : bugs_) {
    if (failure.shrunk && shrank_to(bug.entry, failure)) like.push_back(&bug);
  }
  for (const KnownBug* bug : listed_for(id)) {
    if (has_symptom(bug->entry, failure)) like.push_back(bug);
  }
  for (const KnownBug& bug : bugs_) {
    if (was_met(bug.entry, failure) && has_symptom(bug.entry, failure)) like.push_back(&bug);
  }
  return like;
}

const KnownBug* KnownFailures::bug_like(const std::string& id, const Observation& failure) const {
  const std::vector<const KnownBug*> like = bugs_like(id, failure);
  const auto rank = [](const KnownBug* bug) {
    return is_present(*bug) ? 0 : bug->presence == Presence::unknown ? 1 : 2;
  };
  return like.empty() ? nullptr : std::ranges::min(like, {}, rank);
}

const KnownBug* KnownFailures::bug_behind(const std::string& id, const Observation& failure) const {
  const KnownBug* bug = bug_like(id, failure);
  return bug != nullptr && is_present(*bug) ? bug : nullptr;
}

const KnownBug* KnownFailures::excuse_for(const std::string& id, const Observation& failure) const {
  for (const KnownBug* bug : bugs_like(id, failure)) {
    // Sequences that passed without a feature say nothing about it, and nor does a pass about a race.
    const auto is_stored = [&](const KnownBug& other) {
      return !other.is_built_in && bug_of(other.entry) == bug_of(bug->entry);
    };
    if (is_present(*bug) && (!saw_pass(id) || bug->entry.skip || shrank_to(bug->entry, failure) ||
                             (bug->entry.flaky && std::ranges::any_of(bugs_, is_stored))))
      return bug;
  }
  return nullptr;
}

bool KnownFailures::is_in_doubt(const std::string& id, const Observation& failure) const {
  const KnownBug* bug = bug_like(id, failure);
  return bug != nullptr && bug->presence == Presence::unknown && !saw_pass(id);
}

bool KnownFailures::saw_pass(const std::string& id) const {
  // A check that damages the process has passed.
  return seen_.contains(id) && std::ranges::all_of(listed_for(id), [](const KnownBug* bug) {
           return bug->is_built_in || bug->entry.signature == model::kDamagesProcess;
         });
}

}  // namespace clgate::judge
