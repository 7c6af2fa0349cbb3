#include "judge/acceptance.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "judge/judge.hpp"
#include "model/failure.hpp"
#include "model/groups.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"

namespace clgate::judge {
namespace {

using baseline::KnownFailure;

KnownFailure accepted(const model::CheckResult& failed, const std::string& reason) {
  const model::Observation& seen = failed.observation;
  const std::string bug = bug_of(seen);
  const bool is_race = seen.shrunk ? seen.shrunk->is_intermittent : seen.facts.contains(model::kRepeatFact);
  const baseline::Symptom symptom = baseline::symptom_of(seen, is_race);
  KnownFailure entry{
      .reason = reason,
      .signature = symptom.signature,
      .rule = failed.info.rule,
      .flaky = is_race || seen.suspect || seen.signature == model::kDamagesProcess,
      .skip = seen.lost_device || seen.ended_run,
      .bug = bug.empty() ? fmt::format("{} in {}", seen.signature, model::family_of(failed.info.id)) : bug,
      .bytes = symptom.bytes};
  if (!seen.shrunk) return entry;
  entry.skip = entry.skip || seen.symptom == model::Symptom::hang;  // a probe that hangs may leave the device hung
  entry.avoid = {seen.shrunk->avoid};
  entry.probe = seen.shrunk->commands;
  return entry;
}

bool is_free(const std::string& id, const KnownFailures& known) {
  const KnownBug* stored = known.stored_for(id);
  return stored == nullptr || is_outdated(*stored);
}

/// With the id under which it is stored.
std::optional<Entries::value_type> entry_for(const model::CheckResult& check, const KnownFailures& known,
                                             const std::string& reason) {
  const model::Observation& seen = check.observation;
  const KnownBug* bug = known.bug_behind(check.info.id, seen);
  const bool is_news = bug == nullptr || (seen.lost_device && !bug->entry.skip);
  if (is_news && !reason.empty() && is_established(seen)) return {{id_of_entry(check), accepted(check, reason)}};
  if (bug == nullptr) return std::nullopt;
  if (seen.shrunk) {
    if (!bug->entry.avoid.empty()) return std::nullopt;
    // An entry for a whole case becomes one for the bug, and the case is then free to meet others.
    KnownFailure entry = accepted(check, bug->entry.reason);
    entry.note = bug->entry.note;
    return {{id_of_entry(check), entry}};
  }
  if ((!bug->is_built_in && bug->names(check.info.id)) || !is_free(check.info.id, known)) return std::nullopt;
  // A check that a bug explains by its features needs an entry too, or it would count as seen to pass.
  KnownFailure entry = bug->entry;
  if (entry.probe.empty() && bug->probe != check.info.id) entry.probe = bug->probe;
  return {{bug->is_built_in ? check.info.id : id_of_entry(check), entry}};
}

}  // namespace

std::string all_cases_of(const std::string& id) {
  return model::case_of(id).empty() ? id : fmt::format("{}/*", model::family_of(id));
}

// The cases of one check make the same calls, so if one damages the process or fails by the clock, others will.
std::string id_of_entry(const model::CheckResult& failed) {
  const std::string& id = failed.info.id;
  if (failed.observation.shrunk) return fmt::format("{}/{}", model::kProbeFamily, failed.observation.shrunk->avoid);
  return failed.observation.signature == model::kDamagesProcess || failed.observation.suspect ? all_cases_of(id) : id;
}

bool is_outdated(const KnownBug& stored) { return stored.presence == Presence::absent && !stored.entry.probe.empty(); }

Entries entries_to_add(const model::DeviceResult& result, const KnownFailures& known, const std::string& reason) {
  Entries entries;
  for (const model::CheckResult& check : result.checks) {
    if (!has_failed(check.observation)) continue;
    if (auto entry = entry_for(check, known, reason)) entries.push_back(std::move(*entry));
  }
  // A race that only its probe showed is the reference's too.
  for (const KnownBug& bug : known.all()) {
    const bool is_listed = std::ranges::count(entries, bug.probe, &Entries::value_type::first) > 0;
    if (bug.is_built_in && bug.entry.flaky && bug.presence == Presence::shown && !is_listed &&
        is_free(bug.probe, known))
      entries.emplace_back(bug.probe, bug.entry);
  }
  return entries;
}

Entries races_in(const model::DeviceResult& result, const KnownFailures& known) {
  std::set<std::pair<std::string, std::string>> failing;
  for (const model::CheckResult& check : result.checks) {
    if (has_failed(check.observation)) failing.emplace(all_cases_of(check.info.id), check.observation.signature);
  }
  Entries races;
  for (const model::CheckResult& check : result.checks) {
    const KnownBug* stored = known.stored_for(check.info.id);
    if (stored == nullptr || !stored->probe.empty() || check.observation.outcome != model::Outcome::completed ||
        !failing.contains({all_cases_of(check.info.id), stored->entry.signature}))
      continue;
    KnownFailure& race = races.emplace_back(all_cases_of(check.info.id), stored->entry).second;
    race.flaky = true;
    if (!race.bytes.empty()) race.bytes = baseline::kAnyBytes;
  }
  return races;
}

void extend(KnownFailure& entry, const KnownFailure& more) {
  std::vector<baseline::Symptom> symptoms = entry.symptoms();
  model::unite(symptoms, more.symptoms());
  entry.also.assign(symptoms.begin() + 1, symptoms.end());
  model::unite(entry.avoid, more.avoid);
  if (entry.reason.find(more.reason) == std::string::npos) entry.reason += "; " + more.reason;
  entry.flaky = entry.flaky || more.flaky;
  entry.skip = entry.skip || more.skip;
}

bool has_run(const model::CheckResult& check) {
  const model::Observation& seen = check.observation;
  if (model::is_probe(check.info.id)) return false;
  if (seen.outcome == model::Outcome::completed) return true;
  const bool needs_no_value = check.info.kind == model::Kind::contract || check.info.kind == model::Kind::limit;
  return needs_no_value && has_failed(seen) && is_established(seen) && !seen.shrunk;
}

bool is_per_host(const model::CheckInfo& check, const model::Trait& trait) {
  return check.per_host || trait.rests_on_timing();
}

baseline::StoredTrait to_store(const model::Trait& trait) {
  baseline::StoredTrait stored{.value = trait.value, .evidence = trait.evidence, .unstable = !trait.unanimous};
  if (trait.rests_on_timing()) stored.ratio = model::round_to_digits(model::geometric_mean(trait.ratios), 2);
  return stored;
}

}  // namespace clgate::judge
