// Verdicts across driver upgrades, and runs that must not be green or must not blame the driver.

#include "command/fixture.hpp"

namespace clgate::test {
namespace {

const std::string kFill = "Transfer.FillRepeatsPattern";
const std::string kSequences = std::string(" --filter ") + model::kFirstSequences;
const std::string kNewer = "driver-version:text=3.2";

class Upgrades : public CommandTest {
 protected:
  /// Runs the command with which a red run ends.
  Finished accept(const Finished& red) { return shell(red.out.substr(red.out.rfind("\n  clgate "))); }
};

TEST_F(Upgrades, ANewVersionStringChangesNoVerdict) {
  const std::string known =
      kSequences + ":Regression.RectCopyTakesSubBuffer:Mapping.InvalidMapIsRefused" + ":" + kSmall;
  EXPECT_TRUE(ends(clgate("run" + known, {kNewer}), 0,
                   {"1 excused, 1 left out: a rectangular copy to or from a sub-buffer crashes"}));
  EXPECT_TRUE(ends(clgate("run" + known, {kNewer + "+stale-map"}), 1, {"FAIL " + kSmall}));
  EXPECT_TRUE(ends(clgate("run --no-built-in --filter Regression.RectCopyTakesSubBuffer"), 1,
                   {"ERROR Regression.RectCopyTakesSubBuffer/Source"}));

  ASSERT_TRUE(ends(clgate("baseline update" + known), 0));
  EXPECT_TRUE(ends(clgate("run --strict" + known, {kNewer}), 0, {"broke 0 things, fixed 0, changed 0"}));
  // Release 7.1 is listed without that bug, and the probe shows it all the same.
  EXPECT_TRUE(ends(clgate("run --strict" + known, {"driver-version:text=7.1"}), 0));
}

TEST_F(Upgrades, AContextThatLastsAsLongAsALateBufferIsNoLeak) {
  EXPECT_TRUE(ends(clgate("run --filter Heap.HandlesLeaveNothing/Context_Write", {"late-release:ms=200"}), 0));
}

TEST_F(Upgrades, RetryingWhatIsAvoidedMeetsTheKnownBug) {
  EXPECT_TRUE(ends(clgate("run --no-strict --retry-avoided --timeout 900" + kSequences + ":" + kSmall), 0));
  EXPECT_EQ(check(model::kFirstSequences).judgement.reason, "a rectangular copy to or from a sub-buffer crashes");
}

TEST_F(Upgrades, AnAcceptedSequenceFailureHidesNoOtherAndItsFixIsSeen) {
  const std::string run = "run --strict --timeout 900" + kSequences;
  const Setting bad_fill{"wide-pattern-cut"};
  ASSERT_TRUE(ends(clgate("baseline update" + kOnlySmall), 0));
  ASSERT_TRUE(ends(accept(clgate(run, bad_fill)), 0, {"sequences leave out fill+wide-pattern"}));
  EXPECT_TRUE(ends(validate("results-1", "clgate-results/results.json"), 0));
  EXPECT_TRUE(ends(validate("baseline-3", kBaselineFile), 0));
  EXPECT_TRUE(ends(clgate("baseline check"), 0));

  EXPECT_TRUE(ends(clgate(run, bad_fill), 0, {"1 passed, 1 known failure"}));
  EXPECT_TRUE(ends(clgate(run, {"wide-pattern-cut+copy-source-offset-ignored"}), 1, {"broke 1 thing, fixed 0"}));
  const Finished fixed = clgate(run);
  EXPECT_TRUE(ends(fixed, 1, {"broke 0 things, fixed 1", "FIXED", "Sequence.KnownBug/fill+wide-pattern"}));
  EXPECT_TRUE(ends(shell(check("Sequence.KnownBug/fill+wide-pattern").rerun), 1, {"FIXED"}));
  EXPECT_TRUE(ends(accept(fixed), 0));
  EXPECT_THAT(stored().known_failures, IsEmpty());
}

TEST_F(Upgrades, ABugOfEveryWritingMapIsAcceptedAtOnce) {
  const std::string run = "run --timeout 900" + kSequences;
  ASSERT_TRUE(ends(accept(clgate(run, {"lost-unmap"})), 0));
  EXPECT_TRUE(ends(clgate(run, {"lost-unmap"}), 0));
}

TEST_F(Upgrades, SequencesWithNothingLeftToLookAtDoNotPass) {
  std::filesystem::create_directory(path("baselines"));
  baseline::save(path("baselines"),
                 {.key = kKey, .known_failures = {{"A.B", {.reason = "why", .signature = "*", .avoid = {"create"}}}}});
  EXPECT_TRUE(ends(clgate("run --strict" + kSequences), 2, {"so much is left out"}));
  EXPECT_TRUE(ends(clgate("explore --minutes 0.05 --seed 1"), 3));
}

TEST_F(Upgrades, TheReportHasOneBlockForEachBugAndWrongDataFirst) {
  const std::string only =
      " --no-timing --filter Flags.InvalidCreationIsRefused:Transfer.ReaderSeesWriter:Transfer.CopiesWithinBuffer:" +
      kFill;
  ASSERT_TRUE(ends(clgate("baseline update" + only), 0));
  const Setting upgrade{
      kNewer + "+wide-pattern-cut+copy-source-offset-ignored+conflicting-flags-accepted+bad-host-pointer-wrong-error"};

  const Finished run = clgate("run --strict" + only, upgrade);

  EXPECT_TRUE(ends(run, 1, {"wrong data in checks that call clEnqueueFillBuffer", "that call clEnqueueCopyBuffer"}));
  EXPECT_GT(run.out.find("conflicting host pointer flags"), run.out.rfind("wrong data in"));
  EXPECT_THAT(run.out, testing::StartsWith("Since the baseline:\n  driver 3.1"));
  for (const char* file : {"summary.md", "report.html", "junit.xml"})
    EXPECT_THAT(read(std::string("clgate-results/") + file), HasSubstr("broke 4 things, fixed 0, changed 0")) << run;
  ASSERT_TRUE(ends(accept(run), 0));
  EXPECT_TRUE(ends(clgate("run --strict" + only, upgrade), 0));
  EXPECT_TRUE(ends(clgate("run --strict" + only), 1, {"broke 0 things, fixed 4, changed 0"}));
}

TEST_F(Upgrades, AFixedCrashIsNoRegression) {
  const std::string only = " --filter Allocation.Moment/Default_Fill:" + kSmall;
  ASSERT_TRUE(ends(clgate("run --out crashing" + only, {"crash:call=clEnqueueFillBuffer"}), 1));
  ASSERT_TRUE(ends(clgate("run --no-strict --out fixed" + only), 0));
  EXPECT_TRUE(ends(clgate("compare --strict crashing fixed"), 0, {"FIXED", "SIGSEGV in clEnqueueFillBuffer"}));
  const Finished broke = clgate("compare --strict fixed crashing");
  EXPECT_TRUE(ends(broke, 1));
  EXPECT_THAT(broke.out, Not(HasSubstr("--accept-failures")));
}

TEST_F(Upgrades, OfClgateLeaveTheReferenceBaselineOfItsFirstReleaseGreen) {
  EXPECT_TRUE(ends(clgate("run --strict --no-timing --filter Regression:SubBuffer.InvalidRegionIsRefused:Mapping "
                          "--baselines '" CLGATE_SOURCE_DIR "/tests/fixtures/reference-1.0.0'"),
                   0, {"no baseline; Regression.MigrationCopiesItsList"}));
}

using Green = CommandTest;

TEST_F(Green, NotForAnUpgradeThatDidNotTake) {
  ASSERT_TRUE(ends(clgate("run --out before" + kOnlySmall), 0));
  ASSERT_TRUE(ends(clgate("run --expect-driver '3.2*' --out after" + kOnlySmall), 1));
  EXPECT_TRUE(ends(clgate("compare before after"), 1, {"--expect-driver"}));
  EXPECT_TRUE(ends(clgate("compare --strict after before"), 1, {"Compare.OldRun"}));
  EXPECT_TRUE(ends(clgate("report after --out merged"), 1, {"--expect-driver"}));
  EXPECT_TRUE(
      ends(shell("CLGATE_EXPECT_DRIVER='3.2*' clgate-suites --gtest_filter=" + kSmall), 1, {"--expect-driver"}));
}

TEST_F(Green, NotWithoutACompiler) {
  const Setting broken{"no-compiler"};
  ASSERT_TRUE(ends(clgate("run --out both" + kBoth, broken), 1));
  EXPECT_TRUE(ends(clgate("compare --strict both both"), 2, {"a known failure stopped 2 of the 2", "judged 0 of 2"}));
  ASSERT_TRUE(ends(clgate("baseline update --from both --accept-failures why"), 0));
  EXPECT_TRUE(ends(clgate("run --no-strict --out lax" + kBoth, broken), 3));
  EXPECT_TRUE(ends(clgate("run --strict --out strict" + kBoth, broken), 2));
  EXPECT_TRUE(ends(clgate("report lax --out merged"), 3));
  EXPECT_TRUE(ends(clgate("report strict --out merged"), 2));
}

TEST_F(Green, NotIfNoTraitCouldBeJudged) {
  const std::string only = " --no-timing --filter 'Allocation.Moment/Default_*':" + kSmall;
  const Setting restless{"restless-memory"};
  ASSERT_TRUE(ends(clgate("baseline update" + only, restless), 0));
  EXPECT_TRUE(ends(clgate("run --strict" + only, restless), 2, {"Allocation.Moment could not be measured"}));
  ASSERT_TRUE(ends(clgate("baseline update" + only), 0));
  EXPECT_TRUE(ends(clgate("run --strict" + only, restless), 2, {"lost its evidence"}));
}

TEST_F(Green, NotIfTheWatchdogLetACommandGo) {
  const std::string id = "Ordering.ReaderWaitsForList/Map_Events1";
  EXPECT_TRUE(ends(clgate("run --filter " + id, {"map-copies-in-call:min=1,ms=1500,on=map"}), 2, {"a call blocked"}));
  EXPECT_EQ(check(id).judgement.verdict, Verdict::inconclusive);
}

TEST_F(Green, ForLeaksSaysWhichMemoryItSaw) {
  const std::string run = "run --filter Lifetime.QueuesLevelOff";
  EXPECT_TRUE(ends(clgate(run, {"fake-gpu"}), 0, {"in host memory only"}));
  EXPECT_THAT(clgate(run).out, Not(HasSubstr("host memory only")));
  EXPECT_TRUE(ends(clgate(run, {"leak-per-queue:bytes=20K"}), 1, {"good sense"}));
}

using Blame = CommandTest;

TEST_F(Blame, NotForAMissingBusLimit) {
  const std::string only = " --filter BusLimit.Read/Pinned_4MiB:" + kSmall;
  const Setting card{"fake-gpu"};
  ASSERT_TRUE(ends(clgate("baseline update --bus-limit 10000" + only, card), 0));
  const std::string file = "baselines/portable-computing-language_fake-gpu-1000.json";
  const std::string before = read(file);
  EXPECT_TRUE(ends(clgate("run --no-strict" + only, card), 0, {"--bus-limit gives a ceiling"}));
  EXPECT_TRUE(ends(clgate("run --strict" + only, card), 2));
  ASSERT_TRUE(ends(clgate("baseline update" + only, card), 0));
  EXPECT_EQ(read(file), before);
}

TEST_F(Blame, NotForAHomeThatCannotBeWritten) {
  write("file", "");
  const Finished run = clgate(
      "run" + kOnlySmall, {.variables = {{"HOME", path("file/home")}, {"POCL_CACHE_DIR", ""}, {"XDG_CACHE_HOME", ""}}});
  EXPECT_TRUE(ends(run, 2, {"set HOME to a folder that can be written"}));
  EXPECT_THAT(run.err, Not(HasSubstr("Install a driver")));
}

TEST_F(Blame, NotForAMissingPath) {
  EXPECT_TRUE(ends(shell("POCL_CACHE_DIR=$PWD/cold env -u PATH \"$(command -v clgate)\" run" + kOnlySmall), 0));
}

TEST_F(Blame, NotForATimeoutThatABuildOutlasts) {
  EXPECT_TRUE(ends(clgate("run --timeout 5" + kOnlySmall, {"hang:call=clBuildProgram"}), 2, {"--timeout 5 may be"}));
}

TEST_F(Blame, NotForALimitOnOpenFiles) {
  const std::string run = "ulimit -n 64; clgate run" + kBoth;
  EXPECT_TRUE(ends(shell(run), 0));
  EXPECT_TRUE(ends(shell(run, {"abort:max=1K"}), 2, {"the limit on open files (ulimit -n) is only 64"}));
  EXPECT_TRUE(ends(clgate("baseline update --from clgate-results --accept-failures why"), 0, {"not recorded"}));
  EXPECT_THAT(stored().known_failures, IsEmpty());
}

TEST_F(Blame, NotForALimitOnAddressSpaceUnlessItIsAmple) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer maps terabytes";
#endif
  const Setting two_threads{.variables = {{"POCL_MAX_PTHREAD_COUNT", "2"}}};
  EXPECT_TRUE(ends(shell("ulimit -v 900000; clgate run --filter Readback.RateHolds/Pinned_256MiB", two_threads), 2,
                   {"address space"}));
  EXPECT_TRUE(ends(shell("ulimit -v 64000000; clgate run" + kOnlySmall, {"crash", two_threads.variables}), 1));
}

TEST_F(Blame, NotForACopyInsideTheCallOfAMap) {
  const std::string run = "run --filter 'BusLimit.MapAndUnmap/*_Default'";
  EXPECT_TRUE(ends(clgate(run, {"discrete+short-timestamps+map-copies-in-call"}), 0));
}

using InvalidCalls = CommandTest;

TEST_F(InvalidCalls, ThatAreTakenAreNeverLetRun) {
  const std::string id = "Flags.RangeBeyondEndIsRefused/Write";
  EXPECT_TRUE(ends(clgate("run --filter " + id, {"range-clamped+crash:call=clSetUserEventStatus"}), 1));
  EXPECT_EQ(check(id).observation.signature, "not refused");
}

TEST_F(InvalidCalls, ThatAreTakenLeaveLaterChecksAFreshWorker) {
  const Setting fragile{"conflicting-flags-accepted+crash:call=clCreateBuffer,nth=2"};
  EXPECT_TRUE(ends(clgate("run --filter 'Flags.InvalidCreationIsRefused/UseAnd*'", fragile), 1, {"2 failed;"}));
}

}  // namespace
}  // namespace clgate::test
