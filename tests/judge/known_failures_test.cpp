// Who outranks whom, what proves a fix, and what a green run must have checked.

#include <gmock/gmock.h>

#include "baseline/format.hpp"
#include "judge/cards.hpp"
#include "judge/compare.hpp"
#include "judge/status.hpp"
#include "model/failure.hpp"
#include "model/old_results.hpp"
#include "os/error.hpp"
#include "os/files.hpp"
#include "sequence/features.hpp"
#include "support/samples.hpp"

namespace clgate::judge {
namespace {

using baseline::Baseline;
using model::CheckResult;
using model::ExitStatus;
using model::Outcome;
using model::Verdict;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kImage = "Regression.BufferImageTakesCommand/ImageKernel";
const std::string kNoBuild = "clBuildProgram returned CL_BUILD_PROGRAM_FAILURE";
const std::string kRace = "Regression.ParentOutlivesBusySubBuffer";
const std::string kFarFill = "Capacity.FarOffsets/Fill_2GiB";

model::DeviceInfo pocl(const std::string& version) {
  return {
      .key = "portable-computing-language_cpu", .platform = "Portable Computing Language", .driver_version = version};
}

model::DeviceInfo nvidia(const std::string& version) { return {.platform = "NVIDIA CUDA", .driver_version = version}; }

CheckResult passes(const std::string& id) { return {{.id = id}}; }

CheckResult fails(const std::string& id, const std::string& signature, Outcome outcome = Outcome::violated) {
  model::DeviceResult card{.checks = {{{.id = id}, {.outcome = outcome, .detail = "detail", .signature = signature}}}};
  migrate(card);
  return card.checks[0];
}

CheckResult sequence_fails(const std::string& features, const std::string& avoid) {
  CheckResult check = fails(model::kFirstSequences, "wrong bytes");
  check.observation.shrunk = {features, avoid, "queue; create id=1 size=1"};
  return check;
}

model::HostRun run_of(model::DeviceInfo device, std::vector<CheckResult> checks) {
  if (device.key.empty()) device.key = "key";
  return samples::run("node1", {{.device = device, .host_class = "host", .checks = std::move(checks)}});
}

Baseline recorded(const model::DeviceInfo& device, std::vector<CheckResult> checks, const std::string& reason = "",
                  const std::optional<Baseline>& old = {}) {
  const model::HostRun run = run_of(device, std::move(checks));
  return update(old, {{&run, run.devices.data()}}, {.accept_failures = reason}).baseline;
}

model::Judgement judgement_on(const std::optional<Baseline>& baseline, const model::DeviceInfo& device,
                              CheckResult check, const model::Options& options = {},
                              const std::map<std::string, model::Observation>& probes = {}) {
  model::DeviceResult card{.device = device, .host_class = "host", .checks = {check}, .probes = probes};
  card.device.key = "key";
  Judge judge = judge_of(baseline, card, options);
  judge.known().see(card);
  check.judgement = judge.judge(check.info, check.observation);
  report::put_into_words(check, options, device);
  return check.judgement;
}

KnownFailures known_in(const Baseline& baseline) { return {{.known_failures = baseline.known_failures}, {}, {}}; }

ExitStatus compared(std::vector<CheckResult> before, std::vector<CheckResult> after, bool strict = true) {
  return Tally(compare({run_of({}, std::move(before))}, {run_of({}, std::move(after))}, {.strict = strict}, true, 0))
      .status();
}

TEST(BuiltInLists, EachEntryHasARuleAWayToShowItAndASymptomOfItsOwn) {
  for (const baseline::DriverFile& driver : baseline::built_in_drivers()) {
    for (const baseline::Deviation& deviation : driver.deviations) {
      SCOPED_TRACE(deviation.reason);
      EXPECT_NE(deviation.rule, "");
      const std::string program = deviation.evidence.substr(0, deviation.evidence.find(' '));
      EXPECT_TRUE(program.empty()
                      ? !deviation.probe.empty() && !baseline::is_sequence(deviation.probe)
                      : is_regular_file(os::Path(CLGATE_SOURCE_DIR "/baselines/drivers/evidence") / program));
      EXPECT_NO_THROW(sequence::check_feature_names({deviation.avoid.begin(), deviation.avoid.end()}));
      for (const std::string& end : {deviation.from, deviation.to})
        EXPECT_TRUE(end.empty() || std::ranges::count(driver.releases, end) == 1) << end;
      EXPECT_EQ(deviation.probe.empty(), deviation.skip);
      for (const baseline::Symptom& symptom : deviation.symptoms()) {
        EXPECT_NO_THROW(validate(symptom));
        EXPECT_FALSE(model::matches_glob(symptom.signature, "anything"));
        const bool can_hide_data =
            std::ranges::any_of(std::array{"data *", "bytes *", "wrong pitch", "contents lost"},
                                [&](const char* glob) { return model::matches_glob(glob, symptom.signature); });
        EXPECT_EQ(symptom.bytes.empty(), !can_hide_data) << symptom.signature;
      }
    }
  }
}

TEST(BuiltInLists, WhatIsHarmfulBindsEveryReleaseAndOnlyOneOptionLiftsIt) {
  for (const char* version : {"535.1", "580.9", "590.1", "git"}) {
    const KnownFailures known({.ran = {kFarFill}}, nvidia(version), {.no_built_in = true});
    EXPECT_NE(known.reason_to_skip(kFarFill), nullptr);
    EXPECT_THAT(known.precautions_for({}).harmful, ElementsAre("fill+far-offset", "migrate+to-host"));
    EXPECT_THAT(known.to_probe_before({{.id = kFarFill}, {.id = model::kFirstSequences}}), IsEmpty());
    const KnownFailures retrying({}, nvidia(version), {.retry_avoided = true});
    EXPECT_EQ(retrying.reason_to_skip(kFarFill), nullptr);
    EXPECT_THAT(retrying.precautions_for({}).harmful, IsEmpty());
  }
}

TEST(Probes, AloneDecideWhateverTheVersion) {
  const CheckResult crash =
      fails("SubBuffer.WritesReachParent/CopyRect_Default_3001B", "SIGBUS in clFinish", Outcome::broken);
  const std::string probe = "Regression.RectCopyTakesSubBuffer/Source";
  for (const char* version : {"2.0", "3.1", "7.1", "99.1"}) {
    const auto after = [&](const model::Observation& seen) {
      return judgement_on({}, pocl(version), crash, {}, {{probe, seen}});
    };
    EXPECT_EQ(after(fails(probe, "SIGSEGV in clEnqueueCopyBufferRect", Outcome::broken).observation).verdict,
              Verdict::known);
    EXPECT_EQ(after({}).cause, model::Cause::probe_disagrees);
    EXPECT_EQ(after({}).verdict, Verdict::error);
    EXPECT_EQ(after(fails(probe, "data did not arrive").observation).verdict, Verdict::error);
    EXPECT_EQ(after({Outcome::unsupported}).verdict, Verdict::inconclusive);
    EXPECT_THAT(after({Outcome::unsupported}).message, HasSubstr("whose probe could not run"));
  }
}

TEST(Probes, LeaveOutOnlyWhileTheyShowTheBugAndNeverWhatTheReferenceSawPass) {
  const Reference reference{
      .known_failures = {{"A.*", {.signature = "hang *", .avoid = {"fill"}, .probe = "A.Probe", .stops_checks = true}}},
      .ran = {"B.Passed"}};
  KnownFailures known(reference, {}, {});
  EXPECT_THAT(known.to_probe_before({{.id = "B.Passed"}}), IsEmpty());
  EXPECT_THAT(known.to_probe_before({{.id = "B.New"}}), testing::SizeIs(1));

  known.see("A.Probe", fails("A.Probe", "hang in clFinish", Outcome::broken).observation);
  EXPECT_NE(known.reason_to_skip("A.Other"), nullptr);
  EXPECT_EQ(known.reason_to_skip("A.Probe"), nullptr);
  EXPECT_THAT(known.precautions_for({}).stopping, ElementsAre("fill"));
  EXPECT_THAT(known.precautions_for({"B.New", "B.Passed"}).seen_to_pass, ElementsAre("B.Passed"));

  known.see("A.Probe", {});
  EXPECT_EQ(known.reason_to_skip("A.Other"), nullptr);
  EXPECT_EQ(known.precautions_for({"B.New"}), protocol::Precautions());
}

TEST(Symptoms, SayWhichBytesAreWrong) {
  const auto wrong = [](std::uint64_t first, std::uint64_t last) {
    CheckResult check = fails("A.B", "data did not arrive");
    check.observation.wrong_bytes = {first, last, 4096};
    return check;
  };
  const Baseline baseline = recorded({}, {wrong(1024, 4095)}, "why");
  EXPECT_EQ(baseline.known_failures.at("A.B").bytes, "25-100%");
  EXPECT_EQ(judgement_on(baseline, {}, wrong(1025, 4093)).verdict, Verdict::known);
  EXPECT_EQ(judgement_on(baseline, {}, wrong(4080, 4095)).verdict, Verdict::fail);
  EXPECT_EQ(judgement_on(baseline, {}, wrong(0, 4095)).verdict, Verdict::fail);
  EXPECT_THAT(judgement_on(baseline, {}, wrong(0, 4095)).message, HasSubstr("at 25-100% of the bytes"));
}

TEST(Update, AddsToWhatItAcceptedBefore) {
  const CheckResult stale = fails("A.B", "stale");
  const Baseline twice =
      recorded({}, {fails("A.B", "SIGSEGV in clFinish", Outcome::broken)}, "second", recorded({}, {stale}, "first"));
  EXPECT_EQ(judgement_on(twice, {}, stale).verdict, Verdict::known);
  EXPECT_EQ(judgement_on(twice, {}, fails("A.B", "SIGABRT outside any OpenCL call", Outcome::broken)).verdict,
            Verdict::known);
  EXPECT_EQ(judgement_on(twice, {}, fails("A.B", "hang in clFinish", Outcome::broken)).verdict, Verdict::error);
  EXPECT_EQ(judgement_on(twice, {}, stale).reason, "first; second");
  EXPECT_EQ(recorded({}, {stale}, "third", twice), twice);
}

TEST(Update, TakesCasesThatComeAndGoOnOneBuildForARace) {
  const auto after_second_accept = [](const std::string& fingerprint) {
    const Baseline first =
        recorded({.fingerprint = "one"}, {fails("A.B/1", "stale"), fails("A.B/2", "stale"), passes("A.B/3")}, "why");
    return recorded({.fingerprint = fingerprint}, {passes("A.B/1"), fails("A.B/2", "stale"), passes("A.B/3")}, "why",
                    first);
  };
  const Baseline same = after_second_accept("one");
  EXPECT_EQ(judgement_on(same, {}, fails("A.B/3", "stale")).verdict, Verdict::known);
  EXPECT_EQ(judgement_on(same, {}, passes("A.B/2")).verdict, Verdict::pass);
  EXPECT_EQ(judgement_on(same, {}, fails("A.B/3", "shifted")).verdict, Verdict::fail);
  EXPECT_EQ(judgement_on(after_second_accept("rebuilt"), {}, fails("A.B/1", "stale")).verdict, Verdict::fail);
}

TEST(Sequences, LeaveOutEveryKindOfImageOnlyOnceTwoHaveFailedAlike) {
  const std::string entry = "fill-image+on-3d-image+on-image";
  EXPECT_EQ(sequence::widened(entry, {entry, "read-image+on-1d-array+on-image"}), entry);
  EXPECT_EQ(sequence::widened(entry, {"fill-image+on-1d-array+on-image"}), "fill-image+on-image");
}

TEST(Precedence, WhatTheBaselineSawPassIsRedThoughItsProbeShowsTheBug) {
  const CheckResult broken = fails(kImage, kNoBuild);
  EXPECT_EQ(judgement_on({}, pocl("7.1"), broken).verdict, Verdict::known);
  EXPECT_EQ(judgement_on({}, pocl("7.1"), broken, {.judging = {.no_built_in = true}}).verdict, Verdict::fail);
  EXPECT_EQ(judgement_on(recorded(pocl("6.0"), {passes("A.B")}), pocl("7.1"), broken).verdict, Verdict::known);

  const Baseline before = recorded(pocl("6.0"), {passes(kImage)});
  EXPECT_EQ(judgement_on(before, pocl("7.1"), broken).verdict, Verdict::fail);
  EXPECT_THAT(judgement_on(before, pocl("7.1"), broken).message, HasSubstr("this known bug does not excuse it"));
  EXPECT_EQ(judgement_on(recorded(pocl("7.1"), {broken}, "", before), pocl("7.1"), broken).verdict, Verdict::known);
}

TEST(Precedence, ARaceIsExcusedOnlyIfTheBaselineHasItToo) {
  const CheckResult lost = fails(kRace, "SIGABRT in clEnqueueReadBuffer", Outcome::broken);
  CheckResult other = fails("A.B", "SIGSEGV in clFinish", Outcome::broken);
  other.observation.met = {"release+on-sub-buffer"};
  const auto verdict_after = [&](const CheckResult& race) {
    const Baseline before = recorded(pocl("7.1"), {race, passes("A.B")});
    return judgement_on(before, pocl("7.1"), other, {}, {{kRace, lost.observation}}).verdict;
  };
  EXPECT_EQ(verdict_after(lost), Verdict::known);
  EXPECT_EQ(verdict_after(passes(kRace)), Verdict::error);
}

TEST(Update, NeverRunsAgainWhatTookTheDeviceDown) {
  CheckResult check = fails("A.B", "clFinish returned CL_OUT_OF_RESOURCES");
  CheckResult sequence = sequence_fails("create; fill; read", "fill");
  check.observation.lost_device = sequence.observation.lost_device = true;
  const KnownFailures known = known_in(recorded({}, {check, sequence}, "why"));
  EXPECT_NE(known.reason_to_skip("A.B"), nullptr);
  EXPECT_NE(known.reason_to_skip("Sequence.KnownBug/fill"), nullptr);
  EXPECT_THAT(known.precautions_for({}).harmful, ElementsAre("fill"));
}

TEST(Sequences, AKnownFailureIsToldByItsFeaturesAndSymptom) {
  const Baseline baseline = recorded({}, {sequence_fails("create; fill; read", "fill")}, "why");
  EXPECT_EQ(judgement_on(baseline, {}, sequence_fails("create; fill+event; read", "fill+event")).verdict,
            Verdict::known);
  EXPECT_EQ(judgement_on(baseline, {}, sequence_fails("copy; create; read", "copy")).verdict, Verdict::fail);
  CheckResult other_symptom = sequence_fails("create; fill; read", "fill");
  other_symptom.observation.signature = "ran too early";
  EXPECT_EQ(judgement_on(baseline, {}, other_symptom).verdict, Verdict::fail);
}

TEST(Sequences, AnEntryForAWholeCaseBecomesOneBugAndAPassWithoutAFeatureIsNoFix) {
  const Baseline old{.known_failures = {{model::kFirstSequences, {"mine", "wrong bytes"}}}};
  CheckResult partial = passes(model::kFirstSequences);
  EXPECT_EQ(judgement_on(old, {}, partial).cause, model::Cause::fixed);
  partial.observation.left_out = {"fill"};
  EXPECT_EQ(judgement_on(old, {}, partial).verdict, Verdict::pass);

  const Baseline renewed = recorded({}, {sequence_fails("create; fill; read", "fill")}, "", old);
  ASSERT_THAT(renewed.known_failures, ElementsAre(testing::Key("Sequence.KnownBug/fill")));
  EXPECT_EQ(renewed.known_failures.begin()->second.reason, "mine");
}

TEST(Fixes, AreNotShownByAPassThatDidLess) {
  const Baseline old{
      .known_failures = {{model::kFirstSequences, {.reason = "mine", .signature = "*", .avoid = {"fill"}}},
                         {"Lifetime.QueuesLevelOff", {"leak", "memory keeps growing"}}}};
  std::vector checks{passes(model::kFirstSequences), passes("Lifetime.QueuesLevelOff")};
  for (CheckResult& check : checks) {
    check.observation.left_out = {"something"};
    EXPECT_EQ(judgement_on(old, {}, check).verdict, Verdict::pass);
  }
  EXPECT_EQ(recorded({}, checks, "", old).known_failures, old.known_failures);

  const CheckResult exit{model::exit_check()};
  const Baseline bad_exit{.known_failures = {{exit.info.id, {"why", "SIGSEGV at process exit"}}}};
  EXPECT_EQ(judgement_on(bad_exit, {}, exit, {.selection = {.filter = "Process"}}).verdict, Verdict::pass);
  EXPECT_EQ(judgement_on(bad_exit, {}, exit).cause, model::Cause::fixed);
}

TEST(Fixes, OfASequenceShowInAComparisonOfTheSameSequences) {
  const auto cause_after = [](const std::vector<std::string>& left_out) {
    CheckResult check = passes(model::kFirstSequences);
    check.observation.left_out = left_out;
    const model::Results results =
        compare({run_of({}, {sequence_fails("create; fill; read", "fill")})}, {run_of({}, {check})}, {}, true, 0);
    return results.runs.at(0).devices.at(0).checks.at(0).judgement.cause;
  };
  EXPECT_EQ(cause_after({}), model::Cause::fixed);
  EXPECT_EQ(cause_after({"fill"}), model::Cause::none);
}

TEST(Update, AcceptsTheLossOfATraitsEvidenceOnlyFromARedResult) {
  CheckResult check = samples::trait("A.T", "lazy", "");
  const Baseline before = recorded({}, {check});
  check.observation = {.outcome = Outcome::inconclusive};
  EXPECT_EQ(recorded({}, {check}, "", before).traits, before.traits);
  check.judgement = judgement_on(before, {}, check, {.judging = {.strict = true}});
  EXPECT_THAT(recorded({}, {check}, "", before).traits, IsEmpty());
}

TEST(Sequences, AMistypedFeatureOrProbeIsRefusedWithTheFile) {
  for (const auto& [entry, words] : {std::pair{baseline::KnownFailure{.avoid = {"fil"}}, "no feature 'fil'"},
                                     {{.probe = "queue; read id=1 buffer=7 size=1"}, "no such buffer"},
                                     {{.bytes = "the end"}, "no range of bytes"}}) {
    const std::string text = to_text(Baseline{.key = "k", .known_failures = {{"A.B", entry}}});
    EXPECT_THAT([&] { baseline::parse_baseline(text, "file"); }, testing::ThrowsMessage<Error>(HasSubstr(words)));
  }
}

TEST(Fixes, AreNotClaimedForACheckThatWasNotRunOrThatClgateChanged) {
  const Baseline baseline{{.complete_for = "0.9.0"}, "key", "", "", "", {{"A.B", {"why", "SIGSEGV*"}}}, {"A.B"}};
  EXPECT_EQ(judgement_on(baseline, {}, {{.id = "A.B"}, model::not_run("why")}).verdict, Verdict::known);
  EXPECT_EQ(judgement_on(baseline, {}, {{.id = "A.B"}}).verdict, Verdict::pass);
  EXPECT_EQ(judgement_on(baseline, {}, samples::trait("A.B", "no", ""), {.judging = {.strict = true}}).verdict,
            Verdict::pass);
  EXPECT_THAT(recorded({}, {samples::trait("A.B", "no", "")}, "", baseline).ran, IsEmpty());
}

TEST(Suspects, FailOnlyOnceFreshProcessesAgree) {
  CheckResult check = fails("A.B", "impossible");
  check.observation.suspect = true;
  EXPECT_EQ(judgement_on({}, {}, check).verdict, Verdict::inconclusive);
  EXPECT_THAT(recorded({}, {check}, "why").known_failures, IsEmpty());
  check.observation.processes = 3;
  EXPECT_EQ(judgement_on({}, {}, check).verdict, Verdict::fail);
}

TEST(Link, LanesAreMissingIfEveryHostOfTheBaselineHadMore) {
  CheckResult check{{.id = "Link.TrainsFully", .kind = model::Kind::limit}, {.facts = {{model::kLinkFact, "Gen4 x8"}}}};
  Baseline baseline;
  EXPECT_EQ(judgement_on(baseline, {}, check).verdict, Verdict::pass);
  baseline.hosts["host"].link = "Gen4 x16";
  EXPECT_EQ(judgement_on(baseline, {}, check).verdict, Verdict::fail);
  EXPECT_EQ(judgement_on(recorded({}, {check}, "", baseline), {}, check).verdict, Verdict::pass);
  baseline.hosts["host"].other_hosts = {{.link = "Gen4 x8"}};
  EXPECT_EQ(judgement_on(baseline, {}, check).verdict, Verdict::pass);
}

TEST(GreenMeansChecked, NotIfOneFailureStoppedASuiteOnBothSides) {
  const auto status = [](const std::string& signature, Outcome outcome, const char* second) {
    const std::vector checks{fails("A.B/1", signature, outcome), fails(second, signature, outcome), passes("C.D")};
    return compared(checks, checks);
  };
  EXPECT_EQ(status(kNoBuild, Outcome::violated, "A.B/2"), ExitStatus::could_not_run);
  EXPECT_EQ(status("SIGSEGV in clCreateBuffer", Outcome::broken, "A.Other"), ExitStatus::could_not_run);
  EXPECT_EQ(status("SIGSEGV in clCreateBuffer", Outcome::broken, "A.B/2"), ExitStatus::passed);
  EXPECT_EQ(status("not refused", Outcome::violated, "A.Other"), ExitStatus::passed);
  const std::vector alone{fails("A.B", "SIGSEGV in clFinish", Outcome::broken)};
  EXPECT_EQ(compared(alone, alone), ExitStatus::could_not_run);
  EXPECT_EQ(compared({fails("A.B", kNoBuild)}, {fails("A.B", kNoBuild)}, false), ExitStatus::nothing_judged);
}

TEST(GreenMeansChecked, NotIfSequencesEndedEarlyOrNearlyAllIsKnownToFail) {
  const std::vector early{sequence_fails("create; fill; read", "fill"), passes("C.D")};
  EXPECT_EQ(compared(early, early), ExitStatus::could_not_run);
  const std::vector stale{fails("A.A", "stale"), fails("B.B", "stale"), fails("C.C", "stale"), fails("D.D", "stale")};
  EXPECT_EQ(compared(stale, stale), ExitStatus::could_not_run);
  EXPECT_EQ(compared(stale, stale, false), ExitStatus::passed);
}

TEST(GreenMeansChecked, NotIfAnUpgradeTurnsAPassIntoACheckThatIsNotRun) {
  const CheckResult skipped{{.id = kFarFill}, model::not_run("why")};
  const Baseline before{.driver = "535.1", .ran = {kFarFill}};
  EXPECT_EQ(judgement_on(before, pocl("7.1"), skipped).verdict, Verdict::inconclusive);
  EXPECT_EQ(judgement_on(before, nvidia("580.1"), skipped).verdict, Verdict::known) << "it is harmful there";
  EXPECT_EQ(compared({passes("A.B"), passes(kFarFill)}, {passes("A.B"), skipped}), ExitStatus::failed);
  EXPECT_EQ(compared({passes("A.B"), skipped}, {passes("A.B"), skipped}), ExitStatus::passed);
}

TEST(GreenMeansChecked, NotIfACardWasComparedWithNothing) {
  model::HostRun after = run_of({.key = "old"}, {passes("A.B")});
  const model::HostRun before = after;
  after.devices.push_back({.device = {.key = "new", .selector = "new"}, .checks = {samples::trait("A.T", "yes", "")}});
  EXPECT_EQ(Tally(compare({before}, {after}, {}, true, 0)).status(), ExitStatus::passed);
  EXPECT_EQ(Tally(compare({before}, {after}, {.strict = true}, true, 0)).status(), ExitStatus::could_not_run);
}

}  // namespace
}  // namespace clgate::judge
