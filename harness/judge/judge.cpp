#include "judge/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "judge/hosts.hpp"
#include "judge/phrases.hpp"
#include "judge/rates.hpp"
#include "judge/summary.hpp"
#include "model/failure.hpp"
#include "model/measurement.hpp"
#include "model/shell_commands.hpp"
#include "model/text.hpp"
#include "model/version.hpp"

namespace clgate::judge {
namespace {

using baseline::Baseline;
using baseline::find_in;
using baseline::HostClass;
using baseline::KnownFailure;
using baseline::Section;
using baseline::StoredTrait;
using model::CheckInfo;
using model::Judgement;
using model::kCauseEvidenceLost;
using model::Observation;
using model::Outcome;
using model::Verdict;

/// Processes that measure a rate with no baseline, and that must agree on a changed trait or a suspect limit.
constexpr std::size_t kAgreeingProcesses = 3;

bool lacks_processes(std::size_t processes, const Policy& policy) {
  return processes < std::min(kAgreeingProcesses, policy.most);
}

std::string with_detail(const std::string& gist, const Observation& observation) {
  return observation.detail.empty() ? gist : fmt::format("{}\n{}", gist, observation.detail);
}

std::string rule_of(const CheckInfo& check, const Observation& failure) {
  if (check.kind != model::Kind::contract || check.purpose.empty()) return "";
  if (model::is_own(check.id)) return "\npurpose: " + check.purpose;
  if (check.rule.empty())
    return fmt::format("\nrule: {} (good sense; the OpenCL specification does not require it)", check.purpose);
  if (failure.outcome == Outcome::broken) return "";
  return fmt::format("\nrule: {} (OpenCL specification, \"{}\")", check.purpose, check.rule);
}

bool is_decisive(const model::Trait& trait, const StoredTrait& stored) {
  if (stored.unstable || !trait.unanimous) return false;
  return !stored.ratio || !trait.rests_on_timing() ||
         std::abs(std::log(model::geometric_mean(trait.ratios) / *stored.ratio)) >= std::log(kTraitMargin);
}

}  // namespace

bool is_per_host(const CheckInfo& check, const model::Trait& trait) {
  return check.per_host || trait.rests_on_timing();
}

bool is_newer_than(const CheckInfo& check, const Baseline& baseline, const Section& section) {
  const std::string& version = section.complete_for.empty() ? section.partial_for : section.complete_for;
  return (!version.empty() && model::is_newer(check.since, version)) ||
         (check.kind == model::Kind::trait && baseline.ran.contains(check.id));
}

std::string narrowed_link(const Observation& observation, const HostClass& host) {
  const std::string* seen = find_in(observation.facts, model::kLinkFact);
  const std::optional<model::Link> link = seen == nullptr ? std::nullopt : model::parse_link(*seen);
  if (!link) return "";
  for (const baseline::Recording* recording : recordings_of(host)) {
    if (model::parse_link(recording->link).value_or(*link).width <= link->width) return "";
  }
  return *seen;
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

Judge::Judge(std::optional<Baseline> baseline, const model::DeviceInfo& device, std::string host_class,
             model::Options options)
    : baseline_(std::move(baseline)),
      known_(baseline_, device, options.judging),
      driver_version_(device.driver_version),
      host_class_(std::move(host_class)),
      options_(std::move(options)) {}

const HostClass* Judge::host() const { return baseline_ ? find_in(baseline_->hosts, host_class_) : nullptr; }

bool Judge::has_stored_rate(const std::string& id) const {
  const auto has_it = [&](const baseline::Recording* recording) { return recording->rates.contains(id); };
  return host() != nullptr && std::ranges::any_of(recordings_of(*host()), has_it);
}

const StoredTrait* Judge::stored_trait(const std::string& id) const {
  const StoredTrait* of_device = baseline_ ? find_in(baseline_->traits, id) : nullptr;
  return of_device != nullptr || host() == nullptr || options_.selection.no_timing ? of_device
                                                                                   : find_in(host()->traits, id);
}

Ruling Judge::judge_failure(const CheckInfo& check, const Observation& observation, const Policy& policy) const {
  const bool wants_more = observation.suspect && lacks_processes(observation.processes, policy);
  if (const auto excuse = known_.excuse_for(check.id, observation)) {
    const std::string& reason = excuse->failure->reason;
    return {{.verdict = Verdict::known,
             .message = with_detail(reason, observation),
             .cause = reason,
             .bug = bug_of(*excuse->failure),
             .inherited_from = excuse->is_built_in ? known_.inherited_from() : ""},
            wants_more};
  }
  if (observation.external) return {{Verdict::inconclusive, observation.detail, model::first_line(observation.detail)}};
  if (!is_established(observation)) {
    const std::string cause = "a suspect was not confirmed in fresh processes";
    return {{Verdict::inconclusive, with_detail(cause, observation), cause}, wants_more};
  }

  Judgement judgement{.verdict = observation.outcome == Outcome::broken ? Verdict::error : Verdict::fail,
                      .message = observation.detail,
                      .cause = observation.signature,
                      .bug = bug_of(observation)};
  if (observation.shrunk)
    judgement.cause = fmt::format("{} ({})", signature_without_place(observation), observation.shrunk->features);
  if (observation.suspect) judgement.message += '\n' + confirmed_by(observation.processes);
  judgement.message += rule_of(check, observation);
  if (const auto entry = known_.entry_for(check.id, observation)) {
    judgement.bug = bug_of(*entry->failure);
    judgement.message += fmt::format("\nthe baseline saw it pass, though release {} is known for this bug: {}",
                                     known_.inherited_from().empty() ? driver_version_ : known_.inherited_from(),
                                     entry->failure->reason);
  } else if (const auto listed = known_.listed_for(check.id); !listed.empty()) {
    judgement.message += fmt::format("\nit is a known failure, but with the signature \"{}\", and this is \"{}\"",
                                     listed.front().failure->signature, observation.signature);
  }
  return {judgement};
}

Judgement Judge::judge_not_run(const CheckInfo& check, const Observation& observation) const {
  const KnownFailure* entry = known_.reason_to_skip(check.id);
  const std::string reason = entry != nullptr ? entry->reason : observation.detail;
  const std::string message = entry != nullptr ? model::not_run(reason).detail : reason;
  const auto undecided = [&](const std::string& cause) {
    return Judgement{Verdict::inconclusive, message, cause + "; --retry-avoided runs it, and may take the device down"};
  };
  if (known_.saw_pass(check.id) && baseline_ && baseline_->driver != driver_version_)
    return undecided("it passed on the earlier driver, and on this one it is not run");
  // Its owner added it to see whether a bug is there, so it must not go unrun without a word.
  if (entry == nullptr && model::is_own(check.id)) return undecided(reason);
  return {
      .verdict = Verdict::known, .message = message, .cause = reason, .bug = entry != nullptr ? bug_of(*entry) : ""};
}

Judgement Judge::judge_absence(const CheckInfo& check, const Observation& observation) const {
  const StoredTrait* trait = stored_trait(check.id);
  if (observation.outcome == Outcome::inconclusive) {
    if (trait == nullptr) return {Verdict::inconclusive, observation.detail, model::first_line(observation.detail)};
    return {options_.judging.strict && !observation.external ? Verdict::fail : Verdict::inconclusive,
            with_detail(
                fmt::format("the baseline has \"{}\" by {}, and that evidence is lost", trait->value, trait->evidence),
                observation),
            kCauseEvidenceLost};
  }
  const bool used_to_run =
      trait != nullptr || has_stored_rate(check.id) || (baseline_ && baseline_->ran.contains(check.id));
  // Hosts with one card share the file of those with two. A vanished peer is for --expect-devices to find.
  if (!used_to_run || check.needs_peer)
    return {Verdict::skip, observation.detail, model::first_line(observation.detail)};
  if (observation.external) {
    return {Verdict::inconclusive, "the baseline saw this check run, and here it cannot: " + observation.detail,
            model::first_line(observation.detail)};
  }
  return {.verdict = Verdict::fail,
          .message = "the baseline saw this check run, and the device no longer supports it: " + observation.detail,
          .cause = model::kCauseUnsupported,
          .bug = model::first_line(observation.detail)};
}

std::optional<Judgement> Judge::judge_fix(const CheckInfo& check, const Observation& observation) const {
  const KnownFailure* listed = baseline_ ? find_in(baseline_->known_failures, check.id) : nullptr;
  if (listed == nullptr || listed->flaky || !could_show_failure(check, observation, options_.selection) ||
      is_newer_than(check, *baseline_, *baseline_))
    return std::nullopt;
  return Judgement{.verdict = Verdict::fail,
                   .message = "it passes, but the baseline lists it as a known failure: " + listed->reason,
                   .cause = model::kCauseFixed,
                   .bug = bug_of(*listed)};
}

std::optional<Judgement> Judge::judge_link(const Observation& observation) const {
  const std::string link = host() == nullptr ? "" : narrowed_link(observation, *host());
  if (link.empty()) return std::nullopt;
  return Judgement{
      Verdict::fail,
      fmt::format("the link trained down in width: {} under load, and the baseline has {}", link, host()->link),
      "the link trained down to " + link};
}

Judgement Judge::judge_unrecorded(const CheckInfo& check, bool per_host, const std::string& seen) const {
  // A missing file or host class is one problem of the device, and not a failure of each check.
  const Section* section = per_host ? static_cast<const Section*>(host()) : baseline_ ? &*baseline_ : nullptr;
  // A check that failed had no value to record.
  if (options_.judging.strict && baseline_ && section != nullptr && !is_newer_than(check, *baseline_, *section) &&
      !baseline_->known_failures.contains(check.id)) {
    return {Verdict::fail, "the baseline has no entry for it, which --strict requires; it gave " + seen,
            model::kCauseNoBaseline};
  }
  return {Verdict::skip, "no baseline yet; it gave " + seen, model::kCauseNoBaseline};
}

Ruling Judge::judge_trait(const CheckInfo& check, const Observation& observation, const Policy& policy) const {
  const model::Trait& trait = *observation.trait;
  const bool may_repeat = lacks_processes(observation.processes, policy);
  const std::string seen = fmt::format("\"{}\" by {}", trait.value, trait.evidence);
  const StoredTrait* stored = stored_trait(check.id);
  if (stored == nullptr)
    return {judge_unrecorded(check, is_per_host(check, trait), seen), trait.rests_on_timing() && may_repeat};

  if (stored->evidence != trait.evidence) {
    return {
        {Verdict::inconclusive,
         fmt::format("{} cannot be compared with the baseline's \"{}\" by {}", seen, stored->value, stored->evidence),
         kCauseEvidenceLost},
        may_repeat};
  }
  if (stored->value == trait.value)
    return {{Verdict::pass, with_detail(fmt::format("{}: {}", seen, trait.meaning), observation)}};
  const std::string change =
      fmt::format("{}, baseline {} (evidence: {}): {}", trait.value, stored->value, trait.evidence, trait.meaning);
  if (!is_decisive(trait, *stored)) {
    return {{Verdict::inconclusive,
             with_detail(change + "; the margin is too small, or processes disagree", observation),
             "a trait is too close to call"}};
  }
  return {{.verdict = Verdict::fail,
           .message = with_detail(change, observation),
           .cause = model::kCauseTraitChanged,
           .bug = fmt::format("{}: {} -> {}", model::family_of(check.id), stored->value, trait.value)},
          may_repeat};
}

Ruling Judge::judge(const CheckInfo& check, const Observation& observation, const Policy& policy) const {
  if (observation.not_run) return {judge_not_run(check, observation)};
  if (has_failed(observation)) return judge_failure(check, observation, policy);
  if (observation.outcome != Outcome::completed) {
    // One disturbed process is no loss of evidence, and leaves no contract undecided.
    const Judgement judgement = judge_absence(check, observation);
    if (judgement.cause == kCauseEvidenceLost) return {judgement, lacks_processes(observation.processes, policy)};
    const bool is_undecided = check.kind == model::Kind::contract && observation.outcome == Outcome::inconclusive;
    return {judgement, is_undecided && !observation.external && observation.processes == 1};
  }
  if (const auto fixed = judge_fix(check, observation)) return {*fixed};
  if (const auto narrowed = check.kind == model::Kind::limit ? judge_link(observation) : std::nullopt)
    return {*narrowed};
  if (check.kind == model::Kind::trait && observation.trait) return judge_trait(check, observation, policy);
  if (check.kind == model::Kind::rate && observation.measurement && !observation.measurement->samples.empty()) {
    return {judge_unrecorded(check, true, describe(*observation.measurement)),
            lacks_processes(observation.measurement->samples.size(), policy)};
  }
  return {{Verdict::pass, observation.detail}};
}

std::set<std::string> Judge::judge(model::DeviceResult& result, const Policy& policy) const {
  result.curves.clear();
  result.stories.clear();
  std::set<std::string> unsettled;
  Measurements measurements = rates_in(result);
  for (model::CheckResult& check : result.checks) {
    Ruling ruling = judge(check.info, check.observation, policy);
    if (ruling.wants_more) unsettled.insert(check.info.id);
    if (ruling.judgement.cause != model::kCauseNoBaseline) measurements.erase(check.info.id);
    check.judgement = std::move(ruling.judgement);
  }
  std::set<std::string> of_curves;
  if (baseline_ && host() != nullptr)
    of_curves = judge_rates(result, measurements, *host(), *baseline_, options_, policy);
  for (model::CheckResult& check : result.checks) {
    if (check.judgement.comparison) unsettled.erase(check.info.id);
    check.rerun = is_red(check.judgement.verdict) ? rerun_command(options_, result.device, check.info.id) : "";
  }
  unsettled.merge(of_curves);
  return unsettled;
}

bool Judge::lacks_calm_processes(const model::DeviceResult& result) const {
  const Measurements measurements = rates_in(result);
  const std::size_t processes = processes_in(measurements);
  const std::set<std::size_t> disturbed = disturbed_processes(
      measurements, host() != nullptr ? earlier_rates_of(result.device, measurements, *host()) : StoredRates());
  return processes < std::min(kFewestForSpread + disturbed.size(), kMostProcessesOfUpdate);
}

}  // namespace clgate::judge
