// An excuse is earned in each run, a harmful bug binds every path, and accepting converges.

#include "command/fixture.hpp"

namespace clgate::test {
namespace {

class Harm : public CommandTest {
 protected:
  /// Whether the layer saw a harmful call of a driver that has NVIDIA's name and a version that no list has.
  bool is_harmed_by(const std::string& script, int status) {
    const Setting fake{"platform-name+driver-version:text=999.1+records-harm:marker=" + path("harm").string(),
                       {{"POCL_DEVICES", "pthread pthread"}, {"CLGATE_DEVICE", "nvidia-cuda_cpu#1"}}};
    EXPECT_TRUE(ends(shell(script, fake), status));
    return std::filesystem::remove(path("harm"));
  }
};

const std::string kHarmful =
    " --no-timing --no-strict --profile deep --filter 'Capacity.FarOffsets/Fill_2GiB:*ToHost*:"
    "Transfer.MigrationKeepsData/Migrate_*:" +
    kSmall + "' --exclude '*Usm*:Heap:Profiling:Failure'";

TEST_F(Harm, IsDoneByNoCheckUnlessItIsAskedFor) {
  EXPECT_FALSE(is_harmed_by("clgate run" + kHarmful, 0));
  EXPECT_EQ(check("Regression.SubBufferFollowsParentToHost/MadeAfter").judgement.cause, model::Cause::not_run);
  EXPECT_EQ(check("MultiDevice.MigrationKeepsData/ToHost_Default_65548B").judgement.reason,
            "a migration to the host breaks the sub-buffers of its buffer");
  EXPECT_FALSE(is_harmed_by("clgate run --no-built-in" + kHarmful, 0));
  EXPECT_FALSE(
      is_harmed_by("CLGATE_NO_TIMING=1 clgate-suites --gtest_filter='MultiDevice.Migration*:" + kSmall + "'", 0));
  EXPECT_TRUE(is_harmed_by("clgate run --retry-avoided --filter Regression.SubBufferMigratesToHost", 0));
}

TEST_F(Harm, IsDoneByNeitherSideOfAComparison) {
  build_driver("old", "old");
  EXPECT_FALSE(is_harmed_by("clgate run --against old" + kLibrary + kHarmful, 0));
}

TEST_F(Harm, IsDoneByNoSequence) {
  // Under this name, PoCL's own crash is not known.
  const std::string explore = "clgate explore --minutes 0.05 --seed 1";
  EXPECT_FALSE(is_harmed_by(explore, 1));
  write("own/move.seq", "calls-only\nqueue\ncreate id=1 size=64\nmigrate id=2 buffer=1 migration=to-host\n");
  EXPECT_FALSE(is_harmed_by("clgate run --no-built-in --checks own --filter Own", 2));
  EXPECT_TRUE(is_harmed_by("clgate run --retry-avoided --checks own --filter Own", 0));
}

TEST_F(Harm, ThatABaselineNamesBindsACallOfTheBindingsToo) {
  std::filesystem::create_directory(path("baselines"));
  baseline::save(path("baselines"),
                 {.key = kKey, .known_failures = {{"A.B", {.reason = "why", .skip = true, .avoid = {"fill"}}}}});
  const std::string id = "Regression.SubBufferOfUnalignedMemoryIsUsable";

  EXPECT_TRUE(ends(clgate("run" + kOnlySmall + ":" + id, {"crash:call=clEnqueueFillBuffer"}), 0, {"1 left out: why"}));
}

TEST_F(Harm, ThatABaselineNamesBindsADescription) {
  std::filesystem::create_directory(path("baselines"));
  baseline::save(path("baselines"),
                 {.key = kKey, .known_failures = {{"Allocation.*_Fill", {.reason = "why", .skip = true}}}});
  const std::string marker = path("harm");

  clgate("describe --filter Allocation.Moment/Default_Fill", {"crash:call=clEnqueueFillBuffer,once=" + marker});

  EXPECT_FALSE(std::filesystem::exists(marker));
}

using KnownBugs = CommandTest;

const std::string kRects = "Regression.RectAsHighAsItsPitch";
const std::string kMesa = "platform-name:text=rusticl";
const std::string kRectBug = "a rectangle with as many rows as its row pitch is moved as one block";

TEST_F(KnownBugs, AreFixedAndComeBackUnderOneVersion) {
  const Setting buggy{kMesa + "+square-rect-is-one-block"};
  const std::string only = kOnlySmall + ":" + kRects;
  ASSERT_TRUE(ends(clgate("baseline update" + only, buggy), 0, {kRectBug}));
  EXPECT_TRUE(ends(clgate("run" + only, buggy), 0, {"3 excused: " + kRectBug}));
  EXPECT_TRUE(ends(validate("results-1", "clgate-results/results.json"), 0));
  EXPECT_TRUE(ends(validate("baseline-3", "baselines/rusticl_cpu.json"), 0));

  EXPECT_TRUE(ends(clgate("run" + only, {kMesa}), 1, {"broke 0 things, fixed 1", kRectBug}));
  ASSERT_TRUE(ends(clgate("baseline update --from clgate-results"), 0));

  EXPECT_TRUE(ends(clgate("run" + only, buggy), 1, {"broke 1 thing, fixed 0", kRectBug}));
  EXPECT_TRUE(ends(clgate("run --filter " + kRects + "/Read", buggy), 1, {"2 failed"})) << "its probe is red too";
}

TEST_F(KnownBugs, AreProbedWhateverTheFilterAndOnlyIfTheyAreNeeded) {
  EXPECT_TRUE(
      ends(clgate("run --filter " + kRects + "/Read", {kMesa + "+square-rect-is-one-block"}), 0, {"1 excused"}));
  EXPECT_THAT(device().probes, testing::ElementsAre(testing::Key(kRects + "/Copy")));
  EXPECT_THAT(device().checks, SizeIs(1));

  EXPECT_TRUE(ends(
      clgate("run --filter " + kRects + "/Read", {kMesa + "+square-rect-is-one-block:call=clEnqueueReadBufferRect"}), 1,
      {"whose probe did not show it"}));

  EXPECT_TRUE(ends(clgate("run" + kOnlySmall), 0));
  EXPECT_THAT(device().probes, IsEmpty());
}

TEST_F(KnownBugs, ExcuseNoOtherWrongData) {
  EXPECT_TRUE(
      ends(clgate("run --filter " + kRects + ":Regression.ImageCopyTakesOffsetInBytes:Mapping.UserMemoryMayBeUnaligned",
                  {kMesa + "+short-read"}),
           1));
  for (const model::CheckResult& result : device().checks) EXPECT_NE(result.judgement.verdict, Verdict::known);
}

TEST_F(KnownBugs, ExplainAnyCheckThatUsesTheirFeatures) {
  const std::string id = "Query.DescribesEvent/SubBuffer_CopyRect";
  EXPECT_TRUE(
      ends(clgate("run" + kOnlySmall + ":" + id), 0, {"1 excused: a rectangular copy to or from a sub-buffer"}));
  EXPECT_THAT(device().probes, SizeIs(1));
  EXPECT_TRUE(ends(clgate("run --filter Regression.RectCopyTakesSubBuffer:" + id + ":" + kSmall), 0,
                   {"1 excused, 2 left out"}));
}

TEST_F(KnownBugs, OfAnOldBaselineStopChecksUntilTheirOwnCheckPasses) {
  const std::string own = "Regression.SubBufferOfUnalignedMemoryIsUsable";
  write(kBaselineFile, fmt::format(R"({{"format": 2, "key": "{}", "known_failures": {{"{}":
      {{"reason": "fills", "signature": "SIGSEGV in clEnqueueFillBuffer", "avoid": ["fill"]}}}}}})",
                                   kKey, own));
  const std::string run = "run" + kOnlySmall + ":Query.DescribesEvent/Fill";

  EXPECT_TRUE(ends(clgate(run, {"crash:call=clEnqueueFillBuffer"}), 0, {"1 left out: fills"}));
  EXPECT_TRUE(ends(clgate(run), 0, {"2 passed"}));
  EXPECT_TRUE(ends(clgate(run, {"abort:call=clEnqueueFillBuffer"}), 1));
}

TEST_F(KnownBugs, OfABaselineExcuseNothingThatTheOldSidePasses) {
  const std::string only = kOnlySmall + ":" + kRects;
  ASSERT_TRUE(ends(clgate("baseline update" + only, {kMesa + "+square-rect-is-one-block"}), 0));
  build_driver("new", "new");
  build_driver("old", "old");

  EXPECT_TRUE(ends(clgate("run --icd new" + kLibrary + " --against old" + kLibrary + only,
                          {kMesa + "+square-rect-is-one-block:driver=new/lib"}),
                   1, {"3 failed"}));
}

TEST_F(KnownBugs, ThatCrashAreLeftOutOfTheStandAloneProgram) {
  EXPECT_TRUE(ends(shell("clgate-suites --gtest_filter=Query.DescribesEvent/SubBuffer_CopyRect:" + kSmall), 0,
                   {"avoids copy-rect+on-sub-buffer"}));
}

using Accepting = CommandTest;

TEST_F(Accepting, ACrashCoversAnySignalAndCall) {
  ASSERT_TRUE(ends(clgate("run" + kBoth, {"crash:max=1K"}), 1));
  ASSERT_TRUE(ends(clgate("baseline update --from clgate-results --accept-failures why"), 0));
  EXPECT_TRUE(ends(clgate("run" + kBoth, {"abort:call=clEnqueueUnmapMemObject,max=1K"}), 0, {"1 excused: why"}));
}

TEST_F(Accepting, AFailureThatPassesAloneBlamesTheCheckThatCausedIt) {
  const Setting damaging{"damages-heap:culprit=clEnqueueFillBuffer,victim=clEnqueueCopyBuffer"};
  const std::string culprit = "Query.DescribesEvent/Fill";
  const std::string victim = "Query.DescribesEvent/Copy";
  const std::string run =
      "run --filter 'Query.DescribesEvent/Read:Query.DescribesEvent/Write:Query.DescribesEvent/Map:" + culprit + ":" +
      victim + "'";

  ASSERT_TRUE(ends(clgate(run, damaging), 1, {"FAIL " + culprit, victim + " fails after it"}));
  EXPECT_EQ(check(victim).judgement.verdict, Verdict::pass);
  EXPECT_TRUE(ends(shell(check(culprit).rerun + " --out again", damaging), 1, {"FAIL " + culprit}));

  ASSERT_TRUE(ends(clgate("baseline update --from clgate-results --accept-failures why"), 0));
  EXPECT_TRUE(ends(clgate(run, damaging), 0, {"5 passed"}));
  EXPECT_TRUE(ends(clgate(run, {"crash:call=clEnqueueFillBuffer"}), 1));
}

TEST_F(Accepting, OnceListsTheBugsThatTheFirstFailureOfASequenceHides) {
  const Setting two_bugs{"wide-pattern-cut+rect-copy-one-slice"};
  const std::string run = std::string("run --timeout 900 --filter ") + model::kFirstSequences;

  ASSERT_TRUE(ends(clgate(run, two_bugs), 1, {"Sequence.NextBug/", "--filter Sequence "}));
  ASSERT_TRUE(ends(clgate("baseline update --from clgate-results --accept-failures why"), 0));

  EXPECT_TRUE(ends(clgate(run, two_bugs), 0, {"1 passed"}));
}

using LegalChoices = CommandTest;

TEST_F(LegalChoices, IncludeAnImageThatDoesNotKeepItsBuffer) {
  const std::string id = "Lifetime.LastHolderDestroys/BufferThenImage_Default";
  EXPECT_TRUE(ends(clgate("run --filter " + id, {"image-ignores-buffer"}), 0));
  EXPECT_THAT(check(id).observation.detail, HasSubstr("does not keep the buffer"));
}

TEST_F(LegalChoices, DoNotIncludeAnEarlyFreeWhoseCommandIsThenNeverRun) {
  if (!use_new_pocl()) GTEST_SKIP() << kNoNewPocl;
  const std::string id = "Usm.BlockingFreeWaits/Device_CopyToHost";
  EXPECT_TRUE(
      ends(clgate("run --filter " + id, {"fake-gpu+blocking-free-is-early+crash:call=clSetUserEventStatus"}), 1));
  EXPECT_EQ(check(id).observation.signature, "returned early");
}

}  // namespace
}  // namespace clgate::test
