#include "judge/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "judge/hosts.hpp"
#include "judge/phrases.hpp"
#include "judge/rates.hpp"
#include "judge/summary.hpp"
#include "model/cliffs.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"
#include "model/version.hpp"

namespace clgate::judge {
namespace {

using baseline::Baseline;
using baseline::Deviation;
using baseline::find_in;
using baseline::HostClass;
using baseline::KnownFailure;
using baseline::Section;
using baseline::StoredRate;
using baseline::StoredTrait;
using model::CheckInfo;
using model::Judgement;
using model::Observation;
using model::Outcome;
using model::Verdict;

/// Processes that measure a rate with no baseline, and that must agree on a changed trait or a suspect limit.
constexpr std::size_t kAgreeingProcesses = 3;

constexpr const char* kCauseEvidenceLost = "a recorded trait has lost its evidence";

bool lacks_processes(std::size_t processes, const Policy& policy) {
  return processes < std::min(kAgreeingProcesses, policy.most);
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

std::string with_detail(const std::string& gist, const Observation& observation) {
  return observation.detail.empty() ? gist : fmt::format("{}\n{}", gist, observation.detail);
}

bool is_decisive(const model::Trait& trait, const StoredTrait& stored) {
  if (stored.unstable || !trait.unanimous) return false;
  return !stored.ratio || !trait.rests_on_timing() ||
         std::abs(std::log(model::geometric_mean(trait.ratios) / *stored.ratio)) >= std::log(kTraitMargin);
}

/// A fall that the baseline's curve lacks, and that is the driver's, is named in the slow rate at its foot, and in
/// its story.
void name_new_cliffs(model::DeviceResult& result, const StoredRates& rates) {
  std::map<std::string, model::CheckResult*> by_id;
  for (model::CheckResult& check : result.checks) by_id[check.info.id] = &check;
  for (const auto& [series, curve] : model::curves_of(result.checks)) {
    std::vector<model::CurvePoint> before;
    for (const model::CurvePoint& point : curve) {
      if (const StoredRate* stored = find_in(rates, point.check)) {
        before.push_back({point.check, point.bytes,
                          convert(stored->value, stored->unit, model::Unit::gigabytes_per_second, point.bytes)});
      }
    }
    const std::vector<model::Cliff> old_cliffs = find_cliffs(series, before);
    for (const model::Cliff& cliff : find_cliffs(series, curve)) {
      if (cliff.kind != model::CliffKind::driver ||
          std::ranges::count(old_cliffs, cliff.to_bytes, &model::Cliff::to_bytes) > 0)
        continue;
      const std::string& foot = std::ranges::find(curve, cliff.to_bytes, &model::CurvePoint::bytes)->check;
      for (model::Story& story : result.stories) {
        if (std::ranges::count(story.checks, foot) == 0) continue;
        story.lines.push_back("a new cliff in " + describe(cliff));
        by_id.at(foot)->judgement.message += '\n' + story.lines.back();
      }
    }
  }
}

}  // namespace

bool is_per_host(const CheckInfo& check, const model::Trait& trait) {
  return check.per_host || trait.rests_on_timing();
}

Judge::Judge(std::optional<Baseline> baseline, std::vector<Deviation> deviations, std::string host_class,
             model::Options options)
    : baseline_(std::move(baseline)),
      deviations_(std::move(deviations)),
      host_class_(std::move(host_class)),
      options_(std::move(options)) {
  if (!baseline_) return;
  for (const auto& [id, failure] : baseline_->known_failures) {
    if (id.find_first_of("*?[") != std::string::npos) known_globs_.push_back(id);
  }
}

const HostClass* Judge::host() const { return baseline_ ? find_in(baseline_->hosts, host_class_) : nullptr; }

bool Judge::has_stored_rate(const std::string& id) const {
  const auto has_it = [&](const baseline::Recording* recording) { return recording->rates.contains(id); };
  return host() != nullptr && std::ranges::any_of(recordings_of(*host()), has_it);
}

const StoredTrait* Judge::stored_trait(const std::string& id) const {
  const StoredTrait* of_device = baseline_ ? find_in(baseline_->traits, id) : nullptr;
  return of_device != nullptr || host() == nullptr || options_.no_timing ? of_device : find_in(host()->traits, id);
}

std::vector<const KnownFailure*> Judge::listed_for(const std::string& id) const {
  std::vector<const KnownFailure*> listed;
  if (const KnownFailure* exact = baseline_ ? find_in(baseline_->known_failures, id) : nullptr) listed.push_back(exact);
  const auto covers = [&](const std::string& glob) { return model::matches_glob(glob, id); };
  for (const std::string& glob : known_globs_) {
    if (covers(glob)) listed.push_back(&baseline_->known_failures.at(glob));
  }
  for (const Deviation& deviation : deviations_) {
    if (std::ranges::any_of(deviation.checks, covers)) listed.push_back(&deviation);
  }
  return listed;
}

const KnownFailure* Judge::reason_to_skip(const std::string& id) const {
  for (const KnownFailure* failure : listed_for(id)) {
    if (failure->skip) return failure;
  }
  return nullptr;
}

const KnownFailure* Judge::excuse_for(const std::string& id, const Observation& observation) const {
  if (observation.outcome != Outcome::violated && observation.outcome != Outcome::broken) return nullptr;
  for (const KnownFailure* failure : listed_for(id)) {
    if (model::matches_glob(failure->signature, observation.signature)) return failure;
  }
  return nullptr;
}

Judgement Judge::judge_failure(const CheckInfo& check, const Observation& observation) const {
  if (const KnownFailure* excuse = excuse_for(check.id, observation)) {
    return {Verdict::known, with_detail(excuse->reason, observation), excuse->reason};
  }
  const bool is_broken = observation.outcome == Outcome::broken;
  Judgement judgement{is_broken ? Verdict::error : Verdict::fail, observation.detail, observation.signature};
  if (observation.suspect && observation.processes > 1) judgement.message += '\n' + confirmed_by(observation.processes);
  if (!is_broken && !check.rule.empty()) {
    judgement.message += fmt::format("\nrule: {} (OpenCL specification, \"{}\")", check.purpose, check.rule);
  }
  if (const auto listed = listed_for(check.id); !listed.empty()) {
    judgement.message += fmt::format("\nit is a known failure, but with the signature \"{}\", and this is \"{}\"",
                                     listed.front()->signature, observation.signature);
  }
  return judgement;
}

Judgement Judge::judge_absence(const CheckInfo& check, const Observation& observation) const {
  const StoredTrait* trait = stored_trait(check.id);
  if (observation.outcome == Outcome::inconclusive) {
    if (trait == nullptr) return {Verdict::inconclusive, observation.detail, first_line(observation.detail)};
    return {options_.strict ? Verdict::fail : Verdict::inconclusive,
            with_detail(
                fmt::format("the baseline has \"{}\" by {}, and that evidence is lost", trait->value, trait->evidence),
                observation),
            kCauseEvidenceLost};
  }
  const bool used_to_run =
      trait != nullptr || has_stored_rate(check.id) || (baseline_ && baseline_->ran.contains(check.id));
  // Hosts with one card share the file of those with two. A vanished peer is for --expect-devices to find.
  if (used_to_run && !check.needs_peer) {
    return {Verdict::fail,
            "the baseline saw this check run, and the device no longer supports it: " + observation.detail,
            "no longer supported"};
  }
  return {Verdict::skip, observation.detail, first_line(observation.detail)};
}

Judgement Judge::judge_unrecorded(const CheckInfo& check, bool per_host, const std::string& seen) const {
  // A missing file or host class is one problem of the device, and not a failure of each check.
  const Section* section = per_host ? static_cast<const Section*>(host()) : baseline_ ? &*baseline_ : nullptr;
  const bool is_new =
      section != nullptr && !section->complete_for.empty() && model::is_newer(check.since, section->complete_for);
  if (options_.strict && section != nullptr && !is_new) {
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
        {options_.strict ? Verdict::fail : Verdict::inconclusive,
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
  return {{Verdict::fail, with_detail(change, observation), model::kCauseTraitChanged}, may_repeat};
}

Ruling Judge::judge(const CheckInfo& check, const Observation& observation, const Policy& policy) const {
  if (const KnownFailure* skipped = reason_to_skip(check.id))
    return {{Verdict::known, "not run: " + skipped->reason, skipped->reason}};
  switch (observation.outcome) {
    case Outcome::violated:
    case Outcome::broken: {
      const Judgement judgement = judge_failure(check, observation);
      return {judgement, observation.suspect && lacks_processes(observation.processes, policy)};
    }
    case Outcome::unsupported:
    case Outcome::inconclusive: {
      // One disturbed reading is no loss of evidence.
      const Judgement judgement = judge_absence(check, observation);
      return {judgement, judgement.cause == kCauseEvidenceLost && lacks_processes(observation.processes, policy)};
    }
    case Outcome::completed: break;
  }
  if (const KnownFailure* listed = baseline_ ? find_in(baseline_->known_failures, check.id) : nullptr;
      listed != nullptr && !listed->flaky) {
    return {{Verdict::fail, fmt::format("it passes, but the baseline lists it as a known failure: {}", listed->reason),
             model::kCauseFixed}};
  }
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
    check.rerun = is_red(check.judgement.verdict) ? rerun_command(options_, result.device.selector, check.info.id) : "";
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

void Judge::note_changes(model::DeviceResult& result, const std::string& kernel) const {
  const auto note_change = [&](const char* what, const std::string& before, const std::string& now) {
    if (!before.empty() && !now.empty() && before != now)
      result.changes.push_back(fmt::format("{} {} -> {}", what, before, now));
  };
  if (baseline_) note_change("driver", baseline_->driver, result.device.driver_version);
  if (host() == nullptr || options_.no_timing) return;

  const Measurements measurements = rates_in(result);
  const Reference reference = reference_for(result.device, measurements, *host());
  const baseline::Recording& recording = *reference.recording;
  if (result.changes.empty())
    note_change("driver of this host class's rates", recording.driver, result.device.driver_version);
  note_change("link", recording.link, result.device.link ? describe(*result.device.link) : "");
  note_change("kernel", recording.kernel, kernel);
  if (reference.is_of_other_cards) {
    result.changes.push_back(fmt::format(
        "the baseline never saw this card ({}), so its rates are set against another host's", result.device.uuid));
  }
  if (are_of_release_1_0(recording.rates, measurements)) {
    result.changes.emplace_back(
        "clgate 1.0.0 measured the baseline's rates, some of them lower than today's method does, which can hide a "
        "loss; 'clgate baseline update' renews them");
  }
}

void Judge::conclude(model::DeviceResult& result, const std::string& kernel) const {
  result.cliffs = find_cliffs(result.checks);
  note_changes(result, kernel);
  if (!result.stories.empty())
    name_new_cliffs(result, reference_for(result.device, rates_in(result), *host()).recording->rates);

  if (!options_.strict) return;
  const auto needs_host = [](const model::CheckResult& check) {
    return check.judgement.cause == model::kCauseNoBaseline && check.judgement.verdict == Verdict::skip;
  };
  if (!baseline_ || (host() == nullptr && std::ranges::any_of(result.checks, needs_host))) {
    result.problems.push_back(
        {kMissingBaseline, Verdict::fail,
         fmt::format("--strict requires a baseline, and {} has none for {}{}\nrecord one: {}", options_.baselines,
                     result.device.key, baseline_ ? " on the host class " + host_class_ : "",
                     update_command(options_))});
  }
}

}  // namespace clgate::judge
