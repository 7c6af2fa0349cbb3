#include "judge/judge.hpp"

#include <gmock/gmock.h>

#include "baseline/key.hpp"
#include "judge/cards.hpp"
#include "judge/cliffs.hpp"
#include "judge/compare.hpp"
#include "judge/status.hpp"
#include "os/error.hpp"
#include "support/samples.hpp"

namespace clgate::judge {
namespace {

using baseline::Baseline;
using baseline::StoredRate;
using model::CheckResult;
using model::Outcome;
using model::Verdict;
using samples::kMiB;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// `processes` that all measured `rate`.
CheckResult rate(double rate, int processes = 10) {
  CheckResult check = samples::rate("read", 64 * kMiB, rate);
  check.judgement = {};
  model::Measurement& measurement = *check.observation.measurement;
  measurement.samples.resize(processes, measurement.samples[0]);
  return check;
}

CheckResult trait(const std::string& value, std::vector<double> ratios = {}) {
  CheckResult check = samples::trait("Allocation.Moment", value, "words");
  check.observation.trait->ratios = std::move(ratios);
  return check;
}

CheckResult contract(Outcome outcome, const std::string& signature = "") {
  return {{.id = "Mapping.Check/A"}, {.outcome = outcome, .detail = "detail", .signature = signature}};
}

model::Results results_of(std::vector<CheckResult> checks, const std::string& host = "node1") {
  return {{{.host = host, .version = "1.0.0", .devices = {samples::card(std::move(checks))}}}};
}

Update updated(const std::optional<Baseline>& old, std::vector<CheckResult> checks, const UpdateRequest& request = {}) {
  const model::HostRun run = results_of(std::move(checks)).runs[0];
  return update(old, {{&run, run.devices.data()}}, request);
}

Baseline recorded(std::vector<CheckResult> checks) {
  return updated({}, std::move(checks), {.accept_failures = "why"}).baseline;
}

StoredRate& only_rate(Baseline& baseline) { return baseline.hosts.at("acme-16").rates.begin()->second; }

struct Ruling {
  model::Judgement judgement;
  bool wants_more = false;
};

Ruling ruling(const Baseline& baseline, const CheckResult& check, const model::Judging& judging = {}) {
  model::DeviceResult card = samples::card({check});
  const bool wants_more = !judge_of(baseline, card, {.judging = judging}).judge(card, {}).empty();
  report::put_into_words(card.checks[0], {}, card.device);
  return {card.checks[0].judgement, wants_more};
}

/// Of a strict run by that release of clgate, in which a contract passes too.
model::ExitStatus status_under(const char* release, const Baseline& baseline, const CheckResult& check,
                               const char* filter = "A*") {
  model::HostRun run = results_of({check, contract(Outcome::completed)}).runs[0];
  run.options.selection.filter = filter;
  run.version = release;
  model::DeviceResult& card = run.devices[0];
  Judge(reference_from(baseline, run, card), run, card.device).judge(card, {});
  return strict_tally(card).status();
}

Verdict verdict(const Baseline& baseline, const CheckResult& check, const model::Judging& judging = {}) {
  return ruling(baseline, check, judging).judgement.verdict;
}

TEST(JudgeRate, FailsOnlyOnceConfirmedAndSaysBy) {
  const Baseline baseline = recorded({rate(46.2)});
  EXPECT_TRUE(ruling(baseline, rate(23.1, 6)).wants_more);
  EXPECT_EQ(verdict(baseline, rate(23.1, 6)), Verdict::inconclusive);
  EXPECT_EQ(ruling(baseline, rate(23.1, 7)).judgement.message,
            "23.1 GB/s, baseline 46.2 GB/s: 50% slower (tolerance 10%), confirmed in 6 fresh processes");
}

TEST(JudgeRate, PassesAtOnceWhenClearAndSaysWhenFaster) {
  const Baseline baseline = recorded({rate(46)});
  EXPECT_FALSE(ruling(baseline, rate(45, 1)).wants_more);
  EXPECT_THAT(ruling(baseline, rate(45, 1)).judgement.message, HasSubstr("a slowdown of 10% would have been seen"));
  EXPECT_EQ(ruling(baseline, rate(60, 1)).judgement.cause, model::Cause::faster);
}

TEST(JudgeRate, TakesTheNarrowestTolerance) {
  Baseline baseline = recorded({rate(100)});
  baseline.tolerance_percent = 40;
  EXPECT_EQ(verdict(baseline, rate(70)), Verdict::pass);
  only_rate(baseline).tolerance_percent = 20;
  EXPECT_EQ(verdict(baseline, rate(70)), Verdict::fail);
  EXPECT_EQ(verdict(baseline, rate(70), {.tolerance_percent = 35}), Verdict::pass);
}

TEST(JudgeRate, IsInconclusiveWhenNoiseCouldHideAQuarterButStillFailsAHugeLoss) {
  Baseline baseline = recorded({rate(100)});
  only_rate(baseline).spread = 0.4;
  EXPECT_EQ(verdict(baseline, rate(100)), Verdict::inconclusive);
  EXPECT_EQ(verdict(baseline, rate(10)), Verdict::fail);
}

TEST(JudgeTrait, ComparesOnlyOnTheSameEvidence) {
  const Baseline baseline = recorded({trait("lazy")});
  EXPECT_EQ(verdict(baseline, trait("lazy")), Verdict::pass);
  EXPECT_EQ(verdict(baseline, trait("eager")), Verdict::fail);
  CheckResult other = trait("eager");
  other.observation.trait->evidence = "process RSS";
  EXPECT_EQ(verdict(baseline, other), Verdict::inconclusive);
  other.judgement = ruling(baseline, other, {.strict = true}).judgement;
  model::Results results = results_of({other, trait("lazy"), trait("lazy")});
  results.runs[0].options.judging.strict = true;
  EXPECT_EQ(Tally(results).status(), model::ExitStatus::could_not_run);
}

TEST(JudgeTrait, OnTimingGatesOnlyWithAMarginAndAnAgreedBaseline) {
  CheckResult before = trait("yes", {4});
  EXPECT_EQ(verdict(recorded({before}), trait("no", {1.4})), Verdict::inconclusive);
  EXPECT_EQ(verdict(recorded({before}), trait("no", {1.2})), Verdict::fail);
  before.observation.trait->unanimous = false;
  EXPECT_EQ(verdict(recorded({before}), trait("no", {1.2})), Verdict::inconclusive);
}

TEST(JudgeKnown, ExcusesTheSameFailureOnly) {
  Baseline baseline = recorded({contract(Outcome::violated, "stale")});
  EXPECT_EQ(verdict(baseline, contract(Outcome::violated, "stale")), Verdict::known);
  EXPECT_EQ(verdict(baseline, contract(Outcome::violated, "shifted")), Verdict::fail);
  EXPECT_EQ(verdict(baseline, contract(Outcome::broken, "SIGSEGV")), Verdict::error);
  EXPECT_EQ(verdict(baseline, contract(Outcome::completed)), Verdict::fail);
  baseline.known_failures.begin()->second.flaky = true;
  EXPECT_EQ(verdict(baseline, contract(Outcome::completed)), Verdict::pass);
}

TEST(JudgeAbsence, FailsWhatUsedToRun) {
  EXPECT_EQ(verdict(recorded({contract(Outcome::completed)}), contract(Outcome::unsupported)), Verdict::fail);
  EXPECT_EQ(verdict(recorded({contract(Outcome::unsupported)}), contract(Outcome::unsupported)), Verdict::skip);
}

TEST(JudgeAbsence, AMissingEntryIsNotGreenUnlessAnEarlierReleaseCompletedTheBaseline) {
  const Baseline baseline = recorded({contract(Outcome::completed)});
  EXPECT_EQ(verdict(baseline, trait("lazy"), {.strict = true}), Verdict::skip);
  EXPECT_EQ(status_under("1.0.0", baseline, trait("lazy")), model::ExitStatus::could_not_run);
  EXPECT_EQ(status_under("1.10.0", baseline, trait("lazy")), model::ExitStatus::passed);
}

TEST(JudgeAbsence, AFilteredUpdateDatesABaselineUntilThereIsAnUnfilteredOne) {
  const auto by_release = [](const char* version, const std::optional<Baseline>& old, bool filtered) {
    model::HostRun run = results_of({rate(100)}).runs[0];
    run.version = version;
    return update(old, {{&run, run.devices.data()}}, {.filtered = filtered}).baseline;
  };
  CheckResult of_device = trait("lazy");
  CheckResult of_host = rate(100);
  of_host.info.id += "_Other";
  for (CheckResult* added : {&of_device, &of_host}) {
    const auto strict = [&](const Baseline& baseline) { return status_under("1.1.0", baseline, *added); };
    const Baseline partial = by_release("1.0.0", {}, true);
    EXPECT_EQ(strict(partial), model::ExitStatus::passed);
    EXPECT_EQ(status_under("1.1.0", partial, *added, "*"), model::ExitStatus::could_not_run);
    EXPECT_EQ(strict(by_release("1.1.0", partial, true)), model::ExitStatus::could_not_run);
    EXPECT_EQ(strict(by_release("1.1.0", by_release("1.0.0", {}, false), true)), model::ExitStatus::passed);
  }
}

TEST(UpdateRate, LeavesNoiseAloneAndKeepsWhatTheUserWrote) {
  Baseline baseline = recorded({rate(100), trait("lazy")});
  only_rate(baseline).note = "mine";
  only_rate(baseline).tolerance_percent = 12;
  EXPECT_EQ(updated(baseline, {rate(99.5)}).baseline, baseline);

  Baseline after = updated(baseline, {rate(93)}).baseline;
  EXPECT_EQ(only_rate(after).value, 93);
  EXPECT_EQ(only_rate(after).note, "mine");
  EXPECT_EQ(only_rate(after).tolerance_percent, 12);
  EXPECT_EQ(after.traits, baseline.traits);
}

TEST(UpdateRate, SaysWhenSmallLossesAddUp) {
  const Update second = updated(updated(recorded({rate(100)}), {rate(93)}).baseline, {rate(86)});
  EXPECT_THAT(second.changes, ElementsAre(HasSubstr("14% slower than its best, 100 GB/s")));
  EXPECT_EQ(ruling(second.baseline, rate(86)).judgement.cause, model::Cause::creeping);
}

TEST(UpdateRate, KeepsTheOldSpreadWhenSamplesAreFew) {
  Baseline baseline = recorded({rate(100)});
  only_rate(baseline).spread = 0.07;
  Baseline after = updated(baseline, {rate(50, 4)}).baseline;
  EXPECT_EQ(only_rate(after).value, 50);
  EXPECT_EQ(only_rate(after).spread, 0.07);
}

TEST(Update, RecordsAFailureOnlyWhenAcceptedAndDropsItOnceFixed) {
  const Update refused = updated({}, {contract(Outcome::violated, "stale")});
  EXPECT_THAT(refused.refused, ElementsAre("Mapping.Check/A: detail"));
  EXPECT_THAT(refused.baseline.known_failures, IsEmpty());
  const Baseline listed = recorded({contract(Outcome::violated, "stale")});
  EXPECT_THAT(updated(listed, {contract(Outcome::completed)}).baseline.known_failures, IsEmpty());
}

TEST(Update, RefusesConflictingTraits) {
  const model::HostRun one = results_of({trait("lazy")}).runs[0];
  const model::HostRun other = results_of({trait("eager")}, "node2").runs[0];
  EXPECT_THAT(
      [&] {
        update({}, {{&one, one.devices.data()}, {&other, other.devices.data()}}, {});
      },
      testing::ThrowsMessage<Error>(HasSubstr("\"eager\" by NVML on node2")));
}

TEST(Compare, PairsByHostOnlyWhenAsked) {
  const auto status = [](const model::Results& now, bool by_host) {
    return Tally(compare(results_of({rate(100, 3)}).runs, now.runs, {}, by_host, 1)).status();
  };
  EXPECT_EQ(status(results_of({rate(99, 3)}), true), model::ExitStatus::passed);
  EXPECT_EQ(status(results_of({rate(70, 3)}), true), model::ExitStatus::failed);
  EXPECT_EQ(status(results_of({rate(99, 3)}, "node2"), false), model::ExitStatus::passed);
  EXPECT_EQ(status(results_of({rate(99, 3)}, "node2"), true), model::ExitStatus::failed);
}

TEST(Compare, StrictIsNotGreenWithoutTheRates) {
  const auto status = [](bool strict) {
    const CheckResult passed = contract(Outcome::completed);
    return Tally(compare(results_of({passed, rate(100)}).runs, results_of({passed}).runs, {.strict = strict}, true, 1))
        .status();
  };
  EXPECT_EQ(status(false), model::ExitStatus::passed);
  EXPECT_EQ(status(true), model::ExitStatus::failed);
}

TEST(Compare, WhatTheOldRunLeftOutIsNotTakenForANewerCheck) {
  const auto status = [](const char* old_filter) {
    model::Results old = results_of({contract(Outcome::completed)});
    model::Results now = results_of({contract(Outcome::completed), trait("lazy")});
    old.runs[0].options.selection.filter = old_filter;
    now.runs[0].version = "1.1.0";
    return Tally(compare(old.runs, now.runs, {.strict = true}, true, 0)).status();
  };
  EXPECT_EQ(status("*"), model::ExitStatus::passed);
  EXPECT_EQ(status("Mapping"), model::ExitStatus::could_not_run);
}

TEST(Update, OneProcessDoesNotSettleAnUnstableTrait) {
  CheckResult seen = trait("lazy");
  seen.observation.trait->unanimous = false;
  const Baseline unstable = recorded({seen});
  EXPECT_EQ(updated(unstable, {trait("lazy")}).baseline, unstable);
  seen = trait("lazy");
  seen.observation.processes = 3;
  EXPECT_FALSE(updated(unstable, {seen}).baseline.traits.begin()->second.unstable);
}

TEST(JudgeAbsence, AHostWithOneCardNeitherFailsNorDropsTheChecksOfTwo) {
  CheckResult check = contract(Outcome::completed);
  check.info.needs_peer = true;
  const Baseline baseline = recorded({check});
  check.observation.outcome = Outcome::unsupported;
  EXPECT_EQ(verdict(baseline, check), Verdict::skip);
  EXPECT_EQ(updated(baseline, {check}).baseline, baseline);
}

TEST(JudgeAbsence, LooksAgainBeforeATraitHasLostItsEvidence) {
  CheckResult check = trait("lazy");
  const Baseline baseline = recorded({check});
  check.observation = {.outcome = Outcome::inconclusive};
  EXPECT_TRUE(ruling(baseline, check, {.strict = true}).wants_more);
  check.observation.processes = 3;
  EXPECT_FALSE(ruling(baseline, check, {.strict = true}).wants_more);
}

TEST(Cliffs, AreToldApart) {
  const auto kinds = [](double wall, double event, double host) {
    std::vector<model::CliffKind> found;
    for (const auto& cliff : find_cliffs("read", {{"", kMiB, 10, 20, 10}, {"", 4 * kMiB, wall, event, host}}))
      found.push_back(cliff.kind);
    return found;
  };
  EXPECT_THAT(kinds(9, 18, 10), IsEmpty());
  EXPECT_THAT(kinds(11, 12, 10), ElementsAre(model::CliffKind::events_only));
  EXPECT_THAT(kinds(5, 6, 5), ElementsAre(model::CliffKind::host));
  EXPECT_THAT(kinds(5, 6, 10), ElementsAre(model::CliffKind::driver));
}

TEST(DeviceKey, SurvivesAnUpgradeAndAnotherCpu) {
  const auto key = [](const char* name, model::DeviceType type = model::DeviceType::cpu) {
    return baseline::device_key({.platform = "Acme(R) OpenCL", .name = name, .type = type});
  };
  EXPECT_EQ(key("pthread-haswell-AMD EPYC"), key("cpu-skylake-avx512-Intel(R) Xeon(R)"));
  EXPECT_EQ(key("basic-haswell-AMD EPYC"), key("cpu-minimal-haswell-AMD EPYC"));
  EXPECT_NE(key("basic-haswell-AMD EPYC"), key("pthread-haswell-AMD EPYC"));
  EXPECT_EQ(key("AMD Radeon RX 6800 (navi21, LLVM 15.0.6, DRM 3.49, 6.1.0)", model::DeviceType::gpu),
            "acme-opencl_amd-radeon-rx-6800");
  EXPECT_EQ(key("gfx90a:sramecc+:xnack-", model::DeviceType::gpu), "acme-opencl_gfx90a");
  EXPECT_EQ(key("../..", model::DeviceType::gpu), "acme-opencl_unnamed");
}

}  // namespace
}  // namespace clgate::judge
