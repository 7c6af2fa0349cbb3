// Which worker is started next, and what becomes of each check, whatever the workers do.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "os/error.hpp"
#include "runner/device_run.hpp"
#include "runner/fake_workers.hpp"

namespace clgate::runner {
namespace {

using model::Outcome;
using model::Symptom;
using model::Verdict;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

using Ids = std::vector<std::string>;
using Jobs = std::vector<Ids>;

const Step kPasses;
const Step kWrongBytes{.seen = {.outcome = Outcome::violated, .signature = "stale data"}};
const Step kTooFast{.seen = {.outcome = Outcome::violated, .signature = "impossible", .suspect = true}};
const Step kCrashes{.death = crash_in("clFinish")};
const Step kHangs{.death = hang_in("clFinish")};

class Scheduler : public testing::Test {
 protected:
  void add(const std::string& id, std::vector<Step> steps = {kPasses}, model::Kind kind = model::Kind::contract) {
    checks.push_back({.id = id, .kind = kind, .per_host = kind == model::Kind::rate});
    workers.script[id] = std::move(steps);
  }

  void run(Purpose purpose = Purpose::gate) {
    const judge::Judge judge(judge::reference_from(stored, {}, {{.key = "key"}, "host"}), {}, {});
    Progress progress;
    os::OwnFiles no_files;
    Logs logs(no_files);
    Supervisor supervisor(workers, {.task = protocol::Task::check}, judge, progress, logs);
    run_checks(result, checks, purpose, judge, supervisor, progress);
  }

  const model::CheckResult& check(const std::string& id) const {
    for (const model::CheckResult& one : result.checks) {
      if (one.info.id == id) return one;
    }
    throw Error(id + " has no result");
  }

  std::vector<Verdict> verdicts() const {
    std::vector<Verdict> all;
    std::ranges::transform(result.checks, std::back_inserter(all),
                           [](const auto& one) { return one.judgement.verdict; });
    return all;
  }

  void expect_problem(const std::string& id, const std::string& words) const {
    ASSERT_THAT(result.problems, SizeIs(1));
    EXPECT_EQ(result.problems[0].id, id);
    EXPECT_EQ(result.problems[0].verdict, Verdict::error);
    EXPECT_THAT(result.problems[0].message, HasSubstr(words));
  }

  FakeWorkers workers;
  std::vector<model::CheckInfo> checks;
  baseline::Baseline stored;
  model::DeviceResult result;
};

TEST_F(Scheduler, EachSuiteHasAWorkerOfItsOwn) {
  for (const char* id : {"A.One", "A.Two", "B.One"}) add(id);
  run();
  EXPECT_EQ(workers.jobs, (Jobs{{"A.One", "A.Two"}, {"B.One"}}));
  EXPECT_THAT(verdicts(), ElementsAre(Verdict::pass, Verdict::pass, Verdict::pass));
  EXPECT_EQ(workers.probes, 0);
}

TEST_F(Scheduler, ACheckThatTheBaselineSkipsReachesNoWorker) {
  stored.known_failures["A.Bad"] = {.reason = "it takes the device down", .skip = true};
  add("A.Bad", {kHangs});
  add("A.Good");
  run();
  EXPECT_EQ(workers.jobs, Jobs{{"A.Good"}});
  EXPECT_THAT(verdicts(), ElementsAre(Verdict::known, Verdict::pass));
}

TEST_F(Scheduler, ACrashCostsOneCheckAndKeepsItsFacts) {
  add("A.Before");
  add("A.Bad", {{.seen = {.facts = {{"size", "4"}}}, .death = crash_in("clFinish")}});
  add("A.After");
  run();
  EXPECT_EQ(workers.jobs, (Jobs{{"A.Before", "A.Bad", "A.After"}, {"A.Bad"}, {"A.After"}}));
  EXPECT_THAT(verdicts(), ElementsAre(Verdict::pass, Verdict::error, Verdict::pass));
  const model::Observation& seen = check("A.Bad").observation;
  EXPECT_EQ(seen.signature, "SIGSEGV in clFinish");
  EXPECT_EQ(seen.symptom, Symptom::crash);
  EXPECT_EQ(seen.call, "clFinish");
  EXPECT_THAT(seen.facts, ElementsAre(testing::Pair("size", "4")));
  EXPECT_THAT(result.problems, IsEmpty());
}

TEST_F(Scheduler, TheSameCrashInAFirstCheckIsProbedOnce) {
  for (const char* id : {"A.One", "A.Two", "A.Three"}) add(id, {kCrashes});
  run();
  EXPECT_THAT(verdicts(), ElementsAre(Verdict::error, Verdict::error, Verdict::error));
  EXPECT_EQ(workers.probes, 1);
}

TEST_F(Scheduler, ACrashThatTheEnvironmentMayHaveCausedIsInconclusive) {
  add("A.Killed", {{.death = WorkerEnd{.ending = {.signal = SIGKILL}, .obstacle = "the host ran out of memory"}}});
  run();
  EXPECT_THAT(verdicts(), ElementsAre(Verdict::inconclusive));
  EXPECT_THAT(workers.jobs, SizeIs(1));
}

TEST_F(Scheduler, ACrashAtExitIsReportedApartFromTheChecks) {
  workers.exit = crash_in("");
  add("A.One");
  add("B.One");
  run();
  EXPECT_THAT(verdicts(), ElementsAre(Verdict::pass, Verdict::pass, Verdict::error));
  EXPECT_EQ(check("Process.ExitsCleanly").observation.signature, "SIGSEGV at process exit");
  EXPECT_TRUE(workers.deadlines.at(0).waits_for_exit);
  EXPECT_FALSE(workers.deadlines.at(1).waits_for_exit);
}

TEST_F(Scheduler, AHangIsNotTriedAgainAndShortensTheDeadlineOfItsCall) {
  add("A.Bad", {kHangs});
  add("A.After");
  run();
  EXPECT_EQ(workers.jobs, (Jobs{{"A.Bad", "A.After"}, {"A.After"}}));
  EXPECT_THAT(verdicts(), ElementsAre(Verdict::error, Verdict::pass));
  EXPECT_EQ(check("A.Bad").observation.signature, "hang in clFinish");
  EXPECT_EQ(check("A.Bad").observation.symptom, Symptom::hang);
  EXPECT_THAT(workers.deadlines.at(0).hung_calls, IsEmpty());
  EXPECT_THAT(workers.deadlines.at(1).hung_calls, ElementsAre("clFinish"));
  EXPECT_EQ(workers.probes, 1);
}

TEST_F(Scheduler, ThreeHangsOfOneCheckLeaveItsOtherCasesOut) {
  for (int index = 0; index < 5; ++index) add(fmt::format("A.Bad/{}", index), {kHangs});
  add("A.Other");
  run();
  EXPECT_THAT(verdicts(), ElementsAre(Verdict::error, Verdict::error, Verdict::error, Verdict::pass));
  expect_problem("Run.Hangs", "not run: 2 checks");
}

TEST_F(Scheduler, TwentyHangsEndTheRun) {
  for (int index = 0; index < 23; ++index) add(fmt::format("A.Bad{}", index), {kHangs});
  run();
  EXPECT_THAT(result.checks, SizeIs(20));
  expect_problem("Run.Hangs", "stopped after 20 hangs\nnot run: 3 checks");
}

TEST_F(Scheduler, KnownHangsCountAgainstNothing) {
  stored.known_failures["A.Bad/*"] = {.reason = "why", .signature = "hang *"};
  for (int index = 0; index < 25; ++index) add(fmt::format("A.Bad/{}", index), {kHangs});
  run();
  EXPECT_EQ(verdicts(), std::vector(25, Verdict::known));
  EXPECT_THAT(result.problems, IsEmpty());
  EXPECT_THAT(workers.deadlines.back().hung_calls, IsEmpty());
}

TEST_F(Scheduler, ADeviceThatIsLostToOneProcessServesTheNext) {
  add("A.Bad", {{.seen = kWrongBytes.seen, .loses_device = true}});
  add("A.After");
  run();
  EXPECT_EQ(workers.jobs, (Jobs{{"A.Bad", "A.After"}, {"A.After"}}));
  EXPECT_THAT(verdicts(), ElementsAre(Verdict::fail, Verdict::pass));
  EXPECT_TRUE(check("A.Bad").observation.lost_device);
  EXPECT_EQ(workers.probes, 1);
  EXPECT_THAT(result.problems, IsEmpty());
}

TEST_F(Scheduler, ADeviceThatFailsTheProbeTooIsGivenUp) {
  workers.probe = hang_in("clCreateContext");
  add("A.Before");
  add("A.Bad", {kHangs});
  add("A.After");
  add("B.After");
  run();
  EXPECT_THAT(workers.jobs, SizeIs(1));
  EXPECT_THAT(verdicts(), ElementsAre(Verdict::pass, Verdict::error));
  EXPECT_TRUE(check("A.Bad").observation.lost_device);
  expect_problem("Run.DeviceHealth", "the device is gone: after A.Bad");
  expect_problem("Run.DeviceHealth", "not run: 2 checks");
}

TEST_F(Scheduler, AProbeThatTheEnvironmentHindersBlamesNoDevice) {
  workers.probe = {.ending = {.signal = SIGABRT}, .obstacle = "ulimit -v is tight"};
  add("A.Bad", {kCrashes});
  EXPECT_THAT([&] { run(); }, testing::ThrowsMessage<Error>(HasSubstr("ulimit -v is tight")));
}

TEST_F(Scheduler, AWorkerThatRetiresCostsNoCheck) {
  add("A.Invalid", {{.retires = true}});
  add("A.After");
  run();
  EXPECT_EQ(workers.jobs, (Jobs{{"A.Invalid", "A.After"}, {"A.After"}}));
  EXPECT_THAT(verdicts(), ElementsAre(Verdict::pass, Verdict::pass));
  EXPECT_EQ(workers.probes, 0);
}

TEST_F(Scheduler, AFailureThatPassesItsSecondTryStillFailsAndIsMarked) {
  add("A.Flaky", {kWrongBytes, kPasses});
  add("A.Steady", {kWrongBytes});
  run();
  EXPECT_EQ(workers.jobs, (Jobs{{"A.Flaky", "A.Steady"}, {"A.Flaky"}, {"A.Steady"}}));
  EXPECT_THAT(verdicts(), ElementsAre(Verdict::fail, Verdict::fail));
  EXPECT_TRUE(check("A.Flaky").observation.facts.contains(model::kRepeatFact));
  EXPECT_FALSE(check("A.Steady").observation.facts.contains(model::kRepeatFact));
}

TEST_F(Scheduler, SecondTriesAreTwoForOneCheckAndTwelveInAll) {
  for (int index = 0; index < 40; ++index) add(fmt::format("A.Bad{}/{}", index / 4, index % 4), {kWrongBytes});
  run();
  ASSERT_THAT(workers.jobs, SizeIs(1 + 12));
  EXPECT_EQ(Jobs(workers.jobs.begin() + 1, workers.jobs.begin() + 4), (Jobs{{"A.Bad0/0"}, {"A.Bad0/1"}, {"A.Bad1/0"}}));
}

TEST_F(Scheduler, AKnownFailureGetsNoSecondTry) {
  stored.known_failures["A.Bad"] = {.reason = "why", .signature = "stale data"};
  add("A.Bad", {kWrongBytes});
  run();
  EXPECT_THAT(workers.jobs, SizeIs(1));
  EXPECT_THAT(verdicts(), ElementsAre(Verdict::known));
}

TEST_F(Scheduler, ASuspectFailsOnlyIfThreeProcessesAgree) {
  add("A.Steady", {kTooFast}, model::Kind::limit);
  add("A.Once", {kTooFast, kPasses}, model::Kind::limit);
  run();
  EXPECT_EQ(workers.jobs, (Jobs{{"A.Steady", "A.Once"}, {"A.Steady", "A.Once"}, {"A.Steady"}}));
  EXPECT_THAT(verdicts(), ElementsAre(Verdict::fail, Verdict::pass));
}

TEST_F(Scheduler, AnUndecidedContractIsTriedOnceMore) {
  const Step undecided{.seen = {.outcome = Outcome::inconclusive}};
  add("A.Once", {undecided, kPasses});
  add("A.Always", {undecided});
  run();
  EXPECT_THAT(workers.jobs, SizeIs(2));
  EXPECT_THAT(verdicts(), ElementsAre(Verdict::pass, Verdict::inconclusive));
}

TEST_F(Scheduler, RatesShareAWorkerARoundBetweenTheSuitesAndEveryOtherRoundRunsBackwards) {
  const Step measures{.seen = {.measurement = model::Measurement{.bytes = 1024, .samples = {{5}}}}};
  for (const char* id : {"R.One", "S.Two"}) add(id, {measures}, model::Kind::rate);
  for (const char* id : {"A.One", "B.One", "C.One"}) add(id);
  for (model::CheckInfo& one : checks) one.runs_alone = true;
  run();
  const Ids forwards{"R.One", "S.Two"};
  const Ids backwards{"S.Two", "R.One"};
  EXPECT_EQ(workers.jobs, (Jobs{forwards, {"A.One"}, {"B.One"}, backwards, {"C.One"}, forwards}));
  EXPECT_THAT(check("R.One").observation.measurement.value().samples, SizeIs(3));
}

TEST_F(Scheduler, ABaselineTakesATraitFromThreeProcesses) {
  add("A.Trait", {{.seen = {.trait = model::Trait{.value = "lazy", .evidence = "NVML"}}}}, model::Kind::trait);
  add("A.Contract");
  run(Purpose::record);
  EXPECT_EQ(workers.jobs, (Jobs{{"A.Trait", "A.Contract"}, {"A.Trait"}, {"A.Trait"}}));
}

TEST_F(Scheduler, ChecksRunSideBySideUnlessTheyMeasureOrAreDeep) {
  workers.room = 2;
  for (const char* id : {"A.One", "B.One", "B.Two", "C.One", "D.One", "D.Two", "E.One"}) add(id);
  checks[5].runs_alone = true;
  checks[6].profile = model::Profile::deep;

  run();

  EXPECT_THAT(workers.at_once, ElementsAre(2, 2));
  EXPECT_EQ(workers.jobs, (Jobs{{"B.One", "B.Two"}, {"D.One"}, {"C.One"}, {"A.One"}, {"D.Two"}, {"E.One"}}));
  EXPECT_THAT(verdicts(), testing::AllOf(SizeIs(7), testing::Each(Verdict::pass)));
}

TEST_F(Scheduler, ACrashInCompanyCostsOneCheck) {
  workers.room = 2;
  add("A.One");
  add("A.Two", {kCrashes});
  add("A.Three");
  add("B.One");

  run();

  EXPECT_THAT(verdicts(), ElementsAre(Verdict::pass, Verdict::error, Verdict::pass, Verdict::pass));
  EXPECT_THAT(workers.at_once, ElementsAre(2));
}

TEST_F(Scheduler, WhatFailsBesideAHangIsJudgedAlone) {
  workers.room = 3;
  add("A.One", {kHangs, kPasses});
  add("B.One", {kWrongBytes, kPasses});
  add("C.One", {kHangs, kPasses});
  add("C.Two");

  run();

  EXPECT_THAT(verdicts(), ElementsAre(Verdict::pass, Verdict::pass, Verdict::error, Verdict::pass));
  EXPECT_THAT(workers.at_once, ElementsAre(3));
}

TEST_F(Scheduler, ACardThatTakesOneProcessIsNotBlamed) {
  workers.room = 2;
  add("A.One", {{.seen = {.outcome = Outcome::violated, .call = "clCreateContext"}, .loses_device = true}, kPasses});
  add("B.One");

  run();

  EXPECT_THAT(verdicts(), ElementsAre(Verdict::pass, Verdict::pass));
  EXPECT_THAT(result.problems, IsEmpty());
  EXPECT_EQ(workers.probes, 0);
}

}  // namespace
}  // namespace clgate::runner
