#include "judge/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/acceptance.hpp"
#include "judge/hosts.hpp"
#include "judge/rates.hpp"
#include "judge/summary.hpp"
#include "model/failure.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"
#include "model/version.hpp"

namespace clgate::judge {
namespace {

using baseline::find_in;
using baseline::StoredTrait;
using model::Cause;
using model::CheckInfo;
using model::Judgement;
using model::Observation;
using model::Outcome;
using model::Verdict;

/// Processes that measure a rate with no reference, and that must agree on a changed trait or a suspect limit.
constexpr std::size_t kAgreeingProcesses = 3;

/// A judgement that is grouped by the first line of what the check said.
Judgement as_observed(Verdict verdict, Cause cause, const Observation& seen) {
  return {.verdict = verdict, .cause = cause, .reason = model::first_line(seen.detail)};
}

Judgement excused_by(const KnownBug& bug, Cause cause) {
  return {.verdict = Verdict::known, .cause = cause, .reason = bug.entry.reason, .bug = bug_of(bug.entry)};
}

bool is_decisive(const model::Trait& trait, const StoredTrait& stored) {
  if (stored.unstable || !trait.unanimous) return false;
  return !stored.ratio || !trait.rests_on_timing() ||
         std::abs(std::log(model::geometric_mean(trait.ratios) / *stored.ratio)) >= std::log(kTraitMargin);
}

std::string value_and_evidence(const StoredTrait& trait) {
  return fmt::format("\"{}\" by {}", trait.value, trait.evidence);
}

}  // namespace

std::string narrowed_link(const Observation& seen, const Reference& reference) {
  const std::string* fact = find_in(seen.facts, model::kLinkFact);
  const std::optional<model::Link> link = fact == nullptr ? std::nullopt : model::parse_link(*fact);
  if (!link || reference.recordings.empty()) return "";
  for (const baseline::Recording& recording : reference.recordings) {
    if (model::parse_link(recording.link).value_or(*link).width <= link->width) return "";
  }
  return *fact;
}

bool could_show_failure(const CheckInfo& check, const Observation& pass, const model::Selection& selection) {
  // An exit can fail after any check.
  return pass.left_out.empty() && (check.id != model::kExitCheck || selects_every_suite(selection));
}

bool is_established(const Observation& failure) {
  return !failure.external && (!failure.suspect || std::cmp_greater_equal(failure.processes, kAgreeingProcesses));
}

std::string bug_of(const Observation& failure) {
  if (failure.topic.empty() && failure.shrunk)
    return fmt::format("{} ({})", signature_without_place(failure), failure.shrunk->features);
  if (failure.topic.empty()) return failure.call.empty() ? "" : failure.signature;
  return failure.symptom == model::Symptom::wrong_refusal ? fmt::format("{}: {}", failure.topic, failure.signature)
                                                          : failure.topic;
}

Judge::Judge(Reference reference, const model::HostRun& run, const model::DeviceInfo& device)
    : reference_(std::move(reference)),
      known_(reference_, device, run.options.judging),
      card_(device, run.host),
      kernel_(run.kernel),
      release_(run.version),
      options_(run.options) {}

bool Judge::is_later_than(const std::string& release) const {
  return !release.empty() && model::is_newer(release_, release);
}

Judgement Judge::judge_failure(const CheckInfo& check, const Observation& seen) const {
  // No entry excuses a check of the user's that could not start.
  if (const KnownBug* excuse = known_.excuse_for(check.id, seen);
      excuse != nullptr && !(seen.external && model::is_own(check.id)))
    return excused_by(*excuse, Cause::known_failure);
  if (seen.external) return as_observed(Verdict::inconclusive, Cause::environment, seen);
  if (!is_established(seen)) return {Verdict::inconclusive, Cause::unconfirmed};
  Judgement judgement{.verdict = seen.outcome == Outcome::broken ? Verdict::error : Verdict::fail,
                      .cause = Cause::failure,
                      .reason = seen.signature,
                      .bug = bug_of(seen)};
  if (seen.shrunk) judgement.reason = fmt::format("{} ({})", signature_without_place(seen), seen.shrunk->features);
  const std::vector<const KnownBug*> listed = known_.listed_for(check.id);
  const auto other = std::ranges::find_if(
      listed, [](const KnownBug* bug) { return !bug->is_built_in || bug->presence == Presence::shown; });
  if (const KnownBug* bug = known_.bug_behind(check.id, seen)) {
    judgement.cause = Cause::passed_before;
    judgement.evidence = bug->entry.reason;
    judgement.bug = bug_of(bug->entry);
  } else if (const KnownBug* like = known_.bug_like(check.id, seen)) {
    if (known_.is_in_doubt(check.id, seen)) return {Verdict::inconclusive, Cause::probe_not_run, like->entry.reason};
    judgement.cause = Cause::probe_disagrees;
    judgement.evidence = like->entry.reason;
  } else if (other != listed.end()) {
    judgement.cause = Cause::other_signature;
    judgement.evidence = describe((*other)->entry.symptoms().front());
  }
  return judgement;
}

Judgement Judge::judge_not_run(const CheckInfo& check, const Observation& seen) const {
  const KnownBug* bug = known_.reason_for(check.id, seen);
  // Results that are compared afterwards were made without the reference, and can have left out what it saw pass.
  if (known_.saw_pass(check.id) && (bug == nullptr || !bug->entry.skip) &&
      reference_.device.driver_version != card_.device.driver_version)
    return {Verdict::inconclusive, Cause::newly_not_run};
  if (bug != nullptr && (!model::is_own(check.id) || bug->names(check.id))) return excused_by(*bug, Cause::not_run);
  // Its owner added it to see whether a bug is there, so it must not go unrun without a word.
  if (model::is_own(check.id)) return as_observed(Verdict::inconclusive, Cause::own_not_run, seen);
  return as_observed(Verdict::known, Cause::not_run, seen);
}

Judgement Judge::judge_absence(const CheckInfo& check, const Observation& seen) const {
  if (seen.outcome == Outcome::inconclusive) {
    const StoredTrait* trait = find_in(reference_.traits, check.id);
    if (trait == nullptr) return as_observed(Verdict::inconclusive, Cause::undecided, seen);
    return {options_.judging.strict && !seen.external ? Verdict::fail : Verdict::inconclusive, Cause::evidence_lost,
            value_and_evidence(*trait)};
  }
  // Hosts with one card share the file of those with two. A vanished peer is for --expect-devices to find.
  if (!reference_.ran.contains(check.id) || check.needs_peer)
    return as_observed(Verdict::skip, Cause::unsupported, seen);
  if (seen.external) return as_observed(Verdict::inconclusive, Cause::host_lacks, seen);
  return {.verdict = Verdict::fail, .cause = Cause::no_longer_supported, .bug = model::first_line(seen.detail)};
}

std::optional<Judgement> Judge::judge_fix(const CheckInfo& check, const Observation& pass) const {
  const Observation* before = find_in(reference_.failed_sequences, check.id);
  if (before != nullptr && before->left_out == pass.left_out)
    return {{.cause = Cause::fixed, .evidence = before->signature, .bug = bug_of(*before)}};
  const KnownBug* listed = known_.stored_for(check.id);
  if (listed == nullptr || listed->entry.flaky || !could_show_failure(check, pass, options_.selection))
    return std::nullopt;
  const KnownBug* race = known_.stored_for(all_cases_of(check.id));
  if (race != nullptr && race->entry.flaky && race->entry.signature == listed->entry.signature) return std::nullopt;
  // If only clgate is new, it may be the check that has changed.
  const bool is_only_clgate_new =
      is_later_than(reference_.release) && reference_.device.driver_version == card_.device.driver_version;
  return {{.verdict = reference_.pins_failures && !is_only_clgate_new ? Verdict::fail : Verdict::pass,
           .cause = Cause::fixed,
           .evidence = listed->entry.reason,
           .bug = bug_of(listed->entry)}};
}

Judgement Judge::judge_unrecorded(const CheckInfo& check, bool per_host) const {
  if (const Observation* before = find_in(reference_.unmeasured, check.id)) {
    const bool was_open = before->outcome == Outcome::inconclusive && !before->not_run;
    return {was_open ? Verdict::inconclusive : Verdict::skip, Cause::not_measured_before,
            model::first_line(before->detail)};
  }
  if (const KnownBug* bug = known_.stored_for(check.id))
    return {Verdict::skip, Cause::not_measured_before, bug->entry.reason};
  if (per_host && reference_.recordings.empty())
    return {Verdict::skip, reference_.without_recordings, reference_.host_classes};
  const std::string& release = per_host ? reference_.release_of_host : reference_.release;
  const auto took_it = [&](const model::Selection& selection) { return selects(selection, check); };
  const bool was_left_out = !reference_.selections.empty() && std::ranges::none_of(reference_.selections, took_it);
  if (was_left_out || !is_later_than(release)) return {Verdict::skip, Cause::no_baseline};
  return {Verdict::skip, Cause::new_check, release, std::string(name_of(Cause::no_baseline))};
}

Judgement Judge::judge_trait(const CheckInfo& check, const model::Trait& trait) const {
  const StoredTrait* stored = find_in(reference_.traits, check.id);
  if (stored == nullptr) return judge_unrecorded(check, is_per_host(check, trait));
  if (stored->evidence != trait.evidence)
    return {Verdict::inconclusive, Cause::evidence_lost, value_and_evidence(*stored)};
  if (stored->value == trait.value) return {};
  if (!is_decisive(trait, *stored)) return {Verdict::inconclusive, Cause::trait_too_close, stored->value};
  return {.verdict = Verdict::fail,
          .cause = Cause::trait_changed,
          .evidence = stored->value,
          .bug = fmt::format("{}: {} -> {}", model::family_of(check.id), stored->value, trait.value)};
}

Judgement Judge::judge(const CheckInfo& check, const Observation& seen) const {
  if (seen.not_run) return judge_not_run(check, seen);
  if (has_failed(seen)) return judge_failure(check, seen);
  if (seen.outcome != Outcome::completed) return judge_absence(check, seen);
  if (const auto fixed = judge_fix(check, seen)) return *fixed;
  if (const std::string link = narrowed_link(seen, reference_); !link.empty() && check.kind == model::Kind::limit) {
    return {Verdict::fail, Cause::link_narrowed,
            fmt::format("{} under load, and the baseline has {}", link, reference_.recordings.front().link),
            fmt::format("{} to {}", name_of(Cause::link_narrowed), link)};
  }
  if (check.kind == model::Kind::trait && seen.trait) return judge_trait(check, *seen.trait);
  // This stands unless judge_rates() finds the rate in a recording.
  if (check.kind == model::Kind::rate && seen.measurement) return judge_unrecorded(check, true);
  return {};
}

bool wants_more(const model::CheckResult& check, const Policy& policy) {
  const Observation& seen = check.observation;
  const Cause cause = check.judgement.cause;
  const std::size_t processes =
      seen.measurement && !has_failed(seen) ? seen.measurement->samples.size() : seen.processes;
  if (processes >= std::min(kAgreeingProcesses, policy.most) || seen.not_run) return false;
  if (has_failed(seen)) return seen.suspect && !seen.external;
  // One disturbed process is no change of a trait and no loss of its evidence, and leaves no contract undecided.
  if (cause == Cause::trait_changed || cause == Cause::evidence_lost) return true;
  if (cause == Cause::undecided) return check.info.kind == model::Kind::contract && !seen.external && processes == 1;
  // What has no reference may become one.
  const bool is_timed = check.info.kind == model::Kind::rate || (seen.trait && seen.trait->rests_on_timing());
  return is_timed && seen.outcome == Outcome::completed && check.judgement.verdict == Verdict::skip;
}

std::set<std::string> Judge::judge(model::DeviceResult& result, const Policy& policy) const {
  result.curves.clear();
  result.stories.clear();
  Measurements measurements = rates_in(result);
  for (model::CheckResult& check : result.checks) {
    check.judgement = judge(check.info, check.observation);
    check.rerun.clear();
    if (check.judgement.cause == Cause::fixed) measurements.erase(check.info.id);
  }
  std::set<std::string> unsettled = judge_rates(result, measurements, choose_recording(reference_, card_, measurements),
                                                reference_.tolerances, options_, policy);
  for (const model::CheckResult& check : result.checks) {
    if (!check.judgement.comparison && wants_more(check, policy)) unsettled.insert(check.info.id);
  }
  return unsettled;
}

bool Judge::lacks_calm_processes(const model::DeviceResult& result) const {
  const Measurements measurements = rates_in(result);
  const std::size_t disturbed =
      disturbed_processes(measurements, earlier_rates(reference_, card_, measurements)).size();
  return processes_in(measurements) < std::min(kFewestForSpread + disturbed, kMostProcessesOfUpdate);
}

}  // namespace clgate::judge
