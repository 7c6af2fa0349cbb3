#include "report/causes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "baseline/baseline.hpp"
#include "judge/phrases.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"
#include "report/shell_commands.hpp"

namespace clgate::report {
namespace {

using model::Cause;
using model::count_of;

/// A trait's value or a rate's figures.
std::string value_in(const model::Observation& seen) {
  if (seen.trait) return fmt::format("\"{}\" by {}", seen.trait->value, seen.trait->evidence);
  if (!seen.measurement || seen.measurement->samples.empty()) return "";
  const model::Sample sample = typical(*seen.measurement);
  const auto show = [&](double value) { return format_value(value, seen.measurement->unit); };
  return show(sample.value) + (sample.event_value ? fmt::format(" ({} by events)", show(*sample.event_value)) : "");
}

std::string failure_in(const model::CheckResult& check) {
  const model::CheckInfo& info = check.info;
  const model::Observation& seen = check.observation;
  std::string text = seen.suspect ? seen.detail + '\n' + judge::confirmed_by(seen.processes) : seen.detail;
  if (info.kind != model::Kind::contract || info.purpose.empty()) return text;
  if (model::is_own(info.id)) return fmt::format("{}\npurpose: {}", text, info.purpose);
  if (info.rule.empty())
    return fmt::format("{}\nrule: {} (good sense; the OpenCL specification does not require it)", text, info.purpose);
  if (seen.outcome == model::Outcome::broken) return text;
  return fmt::format("{}\nrule: {} (OpenCL specification, \"{}\")", text, info.purpose, info.rule);
}

std::string sentence_of(const model::CheckResult& check) {
  const model::Judgement& judged = check.judgement;
  const model::Observation& seen = check.observation;
  const std::string& evidence = judged.evidence;
  const auto with_detail = [&](const std::string& gist) {
    return seen.detail.empty() ? gist : gist + '\n' + seen.detail;
  };
  const auto unjudged = [&](const std::string& why) { return fmt::format("{}; it gave {}", why, value_in(seen)); };
  const auto change_of_trait = [&] {
    const model::Trait trait = seen.trait.value_or(model::Trait());
    return fmt::format("{}, baseline {} (evidence: {}): {}", trait.value, evidence, trait.evidence, trait.meaning);
  };
  constexpr const char* kRetry = "; --retry-avoided runs it, and may take the device down";
  // The evidence of a rate is its figures, which say it all.
  if (judged.comparison) return evidence;
  switch (judged.cause) {
    case Cause::none:
      return seen.trait ? with_detail(fmt::format("{}: {}", value_in(seen), seen.trait->meaning)) : seen.detail;
    case Cause::failure: return failure_in(check);
    case Cause::other_signature:
      return fmt::format("{}\nit is a known failure, but with the signature \"{}\", and this is \"{}\"",
                         failure_in(check), evidence,
                         seen.wrong_bytes ? describe(baseline::symptom_of(seen, false)) : seen.signature);
    case Cause::passed_before:
      return fmt::format("{}\nthe baseline saw it pass, so this known bug does not excuse it: {}", failure_in(check),
                         evidence);
    case Cause::probe_disagrees:
      return fmt::format("{}\nit looks like this known bug, whose probe did not show it: {}", failure_in(check),
                         evidence);
    case Cause::probe_not_run:
      return with_detail("it looks like this known bug, whose probe could not run: " + evidence);
    case Cause::unconfirmed:
    case Cause::unsettled:
    case Cause::known_failure: return with_detail(judged.reason);
    case Cause::fixed:
      return is_red(judged.verdict) ? "it passes, but the baseline lists it as a known failure: " + evidence
                                    : "it failed before, and now passes";
    case Cause::newly_not_run: return with_detail(judged.reason + kRetry);
    case Cause::own_not_run: return seen.detail + kRetry;
    case Cause::no_longer_supported:
      return "the baseline saw this check run, and the device no longer supports it: " + seen.detail;
    case Cause::host_lacks: return "the baseline saw this check run, and here it cannot: " + seen.detail;
    case Cause::link_narrowed: return "the link trained down in width: " + evidence;
    case Cause::trait_changed: return with_detail(change_of_trait());
    case Cause::trait_too_close:
      return with_detail(change_of_trait() + "; the margin is too small, or processes disagree");
    case Cause::evidence_lost:
      return seen.trait ? fmt::format("{} cannot be compared with the baseline's {}", value_in(seen), evidence)
                        : with_detail(fmt::format("the baseline has {}, and that evidence is lost", evidence));
    case Cause::no_baseline: return unjudged("no baseline yet");
    case Cause::other_host_class:
    case Cause::host_class_changed: return unjudged("the baseline's rates are of the host class " + evidence);
    case Cause::new_check: return unjudged(fmt::format("no baseline yet, since clgate {} recorded this one", evidence));
    case Cause::not_measured_before: return fmt::format("{}: {}", judged.reason, evidence);
    default: return seen.detail;
  }
}

/// What a card lacks, where that is its whole reference or some entries of it.
std::string gap_of(const model::HostRun& run, const model::DeviceResult& result) {
  const model::Judging& judging = run.options.judging;
  if (judging.is_comparison())
    return result.baseline.empty() ? "the old side lacks the card" : "the old side has no result";
  if (result.baseline.empty())
    return fmt::format("there is no baseline of {} in the folder {}", result.device.key, judging.baselines);
  return result.baseline + " has no entry";
}

}  // namespace

std::string sentence_of(const model::Doubt& doubt, const model::HostRun& run, const model::DeviceResult& result) {
  if (!doubt.message.empty()) return doubt.message;
  const auto& [cause, count, total, evidence, message] = doubt;
  const std::string unjudged = count_of(count, "trait or rate was", "traits and rates were") + " compared with nothing";
  const auto curves = [&](const char* advice) {
    return fmt::format("{}: {} of {} could not be judged. {}. {}", name_of(doubt.cause), doubt.count,
                       count_of(doubt.total, "curve", "curves"), doubt.evidence, advice);
  };
  switch (cause) {
    case Cause::environment:
      return fmt::format("{} not be the driver's: {}", count_of(count, "failure may", "failures may"), evidence);
    case Cause::undecided:
      return fmt::format("{} inconclusive: {}", count_of(count, "contract or limit is", "contracts or limits are"),
                         evidence);
    case Cause::evidence_lost:
      return fmt::format("{} inconclusive: {}", count_of(count, "trait is", "traits are"), evidence);
    case Cause::no_baseline: return fmt::format("{}, so {}", gap_of(run, result), unjudged);
    case Cause::other_host_class:
      return fmt::format("{} has no rates of the host class {}, so {}. --host-class chooses one that it has",
                         result.baseline, result.host_class, unjudged);
    case Cause::host_class_changed:
      return fmt::format(
          "this host is now of the class {}, and {} has it in another, so {}. Has it lost cores? "
          "--host-class chooses the class that it had",
          result.host_class, result.baseline, unjudged);
    case Cause::mostly_unmeasured: return fmt::format("most cases of {} could not be measured", evidence);
    case Cause::traits_undecided:
      return fmt::format("{} of {} could not be judged", count, count_of(total, "trait", "traits"));
    case Cause::rates_undecided: return fmt::format("{} of {} rates from 1 MiB up are inconclusive", count, total);
    case Cause::stopped_early:
      return fmt::format("a known failure stopped {} of the {} checks of {}", count, total, evidence);
    case Cause::mostly_known:
      return fmt::format("{} checks are known failures, and only {} passed", count, total - count);
    case Cause::other_host: return curves("Add this host to the baseline");
    case Cause::noisy_or_other_host: return curves("Run again when the host is quiet, or add it to the baseline");
    case Cause::too_noisy: return curves("Run again, or record the baseline again, on a quiet host");
    default: return std::string(name_of(cause));
  }
}

void put_into_words(model::CheckResult& check, const model::Options& options, const model::DeviceInfo& device) {
  if (check.judgement.message.empty()) check.judgement.message = sentence_of(check);
  if (!is_red(check.judgement.verdict) || !check.rerun.empty()) return;
  const std::string* victim = baseline::find_in(check.observation.facts, model::kVictimFact);
  check.rerun = rerun_command(options, device, victim == nullptr ? check.info.id : check.info.id + ':' + *victim);
}

void put_into_words(model::Results& results) {
  for (model::HostRun& run : results.runs) {
    for (model::DeviceResult& result : run.devices) {
      for (model::CheckResult& check : result.checks) put_into_words(check, run.options, result.device);
      for (model::Story& story : result.stories) {
        if (story.rerun.empty()) story.rerun = rerun_command(run.options, result.device, story.filter);
      }
      if (!result.unlisted) continue;
      for (model::Doubt& doubt : result.unlisted->doubts) doubt.message = sentence_of(doubt, run, result);
    }
  }
}

}  // namespace clgate::report
