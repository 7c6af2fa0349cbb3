#include "judge/acceptance.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "judge/judge.hpp"
#include "model/failure.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"

namespace clgate::judge {
namespace {

using baseline::KnownFailure;

KnownFailure accepted(const model::CheckResult& failed, const std::string& reason) {
  const model::Observation& seen = failed.observation;
  const std::string bug = bug_of(seen);
  KnownFailure entry{
      .reason = reason,
      .signature = seen.signature,
      .rule = failed.info.rule,
      .flaky = seen.facts.contains(model::kRepeatFact),
      .skip = seen.lost_device || seen.ended_run,
      .bug = bug.empty() ? fmt::format("{} in {}", seen.signature, model::family_of(failed.info.id)) : bug};
  if (!seen.shrunk) return entry;
  if (seen.outcome == model::Outcome::broken) entry.signature = signature_without_place(seen) + " *";
  entry.flaky = seen.shrunk->is_intermittent;
  entry.skip = entry.skip || seen.symptom == model::Symptom::hang;  // a probe that hangs may leave the device hung
  entry.avoid = {seen.shrunk->avoid};
  entry.probe = seen.shrunk->commands;
  return entry;
}

}  // namespace

std::optional<std::pair<std::string, KnownFailure>> entry_to_add(const model::CheckResult& check,
                                                                 const KnownFailures& known,
                                                                 const std::string& reason) {
  const std::string& id = check.info.id;
  const model::Observation& seen = check.observation;
  if (seen.not_run) {
    const KnownFailure* skipping = known.reason_to_skip(id);
    const auto is_stored = [](const ListedFailure& listing) { return !listing.is_built_in && listing.failure->skip; };
    if (skipping == nullptr || std::ranges::any_of(known.listed_for(id), is_stored)) return std::nullopt;
    return {{id, *skipping}};
  }
  if (seen.outcome == model::Outcome::completed) {
    // A race that did not show this time is still to be avoided.
    for (const auto& [failure, is_built_in] : known.listed_for(id)) {
      if (!is_built_in) break;
      if (failure->flaky && !failure->avoid.empty()) return {{id, *failure}};
    }
  }
  const std::optional<ListedFailure> listed = known.entry_for(id, seen);
  if (!listed && !(has_failed(seen) && is_established(seen) && !reason.empty())) return std::nullopt;
  if (seen.shrunk) {
    // It is listed as one bug, under the id of its probe, and the case that met it stays free to meet others.
    if (listed && !listed->failure->avoid.empty()) return std::nullopt;
    KnownFailure entry = accepted(check, listed ? listed->failure->reason : reason);
    if (listed) entry.note = listed->failure->note;
    return {{fmt::format("{}/{}", model::kProbeFamily, seen.shrunk->avoid), entry}};
  }
  if (listed) return listed->is_built_in ? std::optional(std::pair(id, *listed->failure)) : std::nullopt;
  KnownFailure entry = accepted(check, reason);
  if (const KnownFailure* before = known.stored_for(id)) {
    // It fails in a new way, and sequences are no safer for that.
    entry.avoid = before->avoid;
    entry.probe = before->probe;
  }
  return {{id, entry}};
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
