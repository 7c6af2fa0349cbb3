// How soon a run shows a failure, and what it does there.

#include "command/fixture.hpp"

namespace clgate::test {
namespace {

using RedEarly = CommandTest;

/// A trait that runs alone, and so after all contracts.
const std::string kLate = "Allocation.Moment/Default_Write";

TEST_F(RedEarly, AFailureIsPrintedBeforeLaterChecksRun) {
  const Finished run = clgate("run --no-strict --verbose" + kOnlySmall + ":" + kLate, {"stale-map"});

  ASSERT_TRUE(ends(run, 1));
  EXPECT_LT(run.err.find("FAIL " + kSmall), run.err.find("Allocation: 1 check")) << run;
}

TEST_F(RedEarly, FailFastStopsAndSaysWhatWasNotRun) {
  const Finished run = clgate("run --no-strict --fail-fast" + kOnlySmall + ":" + kLate, {"stale-map"});

  EXPECT_TRUE(ends(run, 1, {"FAIL " + kSmall, "1 check was not run", "1 of Allocation", "reproducer-1.c"}));
  EXPECT_THAT(device().checks, SizeIs(1));
  expect_red_reports();
  EXPECT_TRUE(ends(validate("results-1", "clgate-results/results.json"), 0));
}

TEST_F(RedEarly, FailFastGoesPastAKnownFailure) {
  const std::string known = "Mapping.OverlappingWriteMapIsRefused/Same";

  EXPECT_TRUE(ends(clgate("run --fail-fast" + kOnlySmall + ":" + known), 0, {"1 passed, 1 known failure"}));
}

TEST_F(RedEarly, WhatFailedLastTimeComesFirst) {
  const std::string early = "Mapping.KeepsWhatHostLeaves/Read_Default_Blocking_12KiB";
  ASSERT_TRUE(ends(clgate("run" + kOnlySmall, {"stale-map"}), 1));

  ASSERT_TRUE(ends(clgate("run --fail-fast" + kOnlySmall + ":" + early, {"stale-map"}), 1, {"1 of Mapping"}));

  EXPECT_EQ(check(kSmall).judgement.verdict, Verdict::fail);
}

TEST_F(RedEarly, TheOldDriverIsAskedAboutAFailureAtOnce) {
  for (const char* side : {"old", "new"}) build_driver(side, side);
  const std::string command =
      fmt::format("run --fail-fast --icd new{0} --against old{0}{1}:{2}", kLibrary, kOnlySmall, kLate);

  const Finished broke = clgate(command, {"stale-map:driver=/new/"});
  EXPECT_TRUE(ends(broke, 1, {"1 check with --against", "broke 1 thing", "1 of Allocation"}));
  EXPECT_EQ(broke.err.find("with --against"), broke.err.rfind("with --against")) << broke;

  const Finished alike = clgate(command, {"stale-map"});
  EXPECT_TRUE(ends(alike, 0, {"1 passed, 1 known failure"}));
  EXPECT_THAT(alike.err, Not(HasSubstr("FAIL")));
}

using Calls = CommandTest;

TEST_F(Calls, SelectEveryCheckWhoseTraceHasSuchACall) {
  ASSERT_TRUE(ends(clgate("run --no-strict --no-timing --trace"), 0));
  const model::DeviceResult traced = device();

  for (const std::string glob : {"clEnqueue*Rect", "clEnqueue*Image*", "clEnqueueSVM*", "clEnqueueFillBuffer",
                                 "clEnqueueMigrateMemObjects", "clEnqueueMapBuffer", "clCreateSubBuffer"}) {
    const std::vector<std::string> lines = model::split(
        clgate("list --profile standard --no-timing --json --calls '" + glob + "' | jq -r '.checks[].id'").out, "\n");
    const std::set<std::string> listed(lines.begin(), lines.end());
    std::size_t callers = 0;
    std::size_t others = 0;
    for (const model::CheckResult& one : traced.checks) {
      const bool calls =
          std::ranges::any_of(one.calls, [&](const std::string& call) { return model::matches_glob(glob, call); });
      EXPECT_TRUE(!calls || listed.contains(one.info.id)) << one.info.id << " calls " << glob << "; run ci/calls.py";
      callers += calls ? 1 : 0;
      others += !calls && one.observation.outcome == model::Outcome::completed && listed.contains(one.info.id) ? 1 : 0;
    }
    EXPECT_GT(callers, others) << glob;
  }
  // The calls in the results are those of the traces.
  const Finished found = shell("grep -rlE 'clEnqueue[A-Za-z]*Rect\\(' clgate-results/logs | wc -l");
  const auto has_rect = [](const model::CheckResult& one) {
    return std::ranges::any_of(one.calls,
                               [](const std::string& call) { return model::matches_glob("clEnqueue*Rect", call); });
  };
  EXPECT_GE(std::ranges::count_if(traced.checks, has_rect) + 10, std::stoi(found.out));
}

TEST_F(Calls, NarrowARunAndRefuseAFunctionThatNoCheckCalls) {
  EXPECT_TRUE(
      ends(clgate("run --calls clEnqueueFillBuffer --filter 'Transfer.FirstWriteArrives/*_Default'"), 0, {"1 passed"}));
  EXPECT_TRUE(ends(clgate("list --calls clEnqueueRed"), 2, {"--calls clEnqueueRed matches no OpenCL function"}));
  EXPECT_TRUE(ends(clgate("run --calls 'clEnqueue*Rect'" + kOnlySmall), 2, {"makes no call that --calls names"}));
}

}  // namespace
}  // namespace clgate::test
