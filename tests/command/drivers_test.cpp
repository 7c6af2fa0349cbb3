// Whatever a driver does, the user gets a valid report that says what happened.

#include "command/fixture.hpp"
#include "os/system.hpp"

namespace clgate::test {
namespace {

namespace fs = std::filesystem;

class BrokenDriver : public CommandTest {
 protected:
  /// For a run that will wait out a deadline. The kernels are compiled first, so that only the fault can reach it.
  std::string short_deadline() {
    EXPECT_TRUE(ends(clgate("run" + kBoth), 0));
    return " --timeout 4";
  }

  void expect_costs_one_check(const Finished& run, const std::string& signature) {
    EXPECT_TRUE(ends(run, 1, {"ERROR " + kSmall}));
    EXPECT_EQ(check(kSmall).judgement.verdict, Verdict::error);
    EXPECT_EQ(check(kSmall).observation.signature, signature + " in clEnqueueMapBuffer");
    EXPECT_EQ(check(kLarge).judgement.verdict, Verdict::pass);
    EXPECT_THAT(processes(), IsEmpty());
    expect_red_reports();
  }

  void expect_device_gone(const Finished& run) {
    EXPECT_TRUE(ends(run, 1, {"the device is gone", "not run: "}));
    EXPECT_THAT(device().checks, SizeIs(1));
    ASSERT_THAT(device().problems, SizeIs(1));
    EXPECT_EQ(device().problems[0].id, "Run.DeviceHealth");
  }
};

TEST_F(BrokenDriver, CrashNamesSignalCallAndLastOutput) {
  const Finished run = clgate("run" + kBoth, {"crash:max=1K"});
  expect_costs_one_check(run, "SIGSEGV");
  EXPECT_THAT(run.out, HasSubstr("driver: fatal error in clEnqueueMapBuffer"));
  EXPECT_THAT(run.out, Not(HasSubstr("intermittent")));
}

TEST_F(BrokenDriver, Abort) { expect_costs_one_check(clgate("run" + kBoth, {"abort:max=1K"}), "SIGABRT"); }

TEST_F(BrokenDriver, ExitWithStatusZero) {
  expect_costs_one_check(clgate("run" + kBoth, {"exit-zero:max=1K"}), "exit 0");
}

TEST_F(BrokenDriver, HangThatIgnoresSigterm) {
  expect_costs_one_check(clgate("run" + kBoth + short_deadline(), {"hang-ignoring-term:max=1K"}), "hang");
}

TEST_F(BrokenDriver, CheckThatKeepsHangingCostsThreeDeadlines) {
  EXPECT_TRUE(ends(clgate("run --timeout 3 --filter Visibility.MapShowsKernelWrites", {"hang"}), 1,
                   {"Run.Hangs", "not run: "}));
  EXPECT_THAT(device().checks, SizeIs(3));
}

TEST_F(BrokenDriver, ClosingOurDescriptorsIsNamed) {
  EXPECT_TRUE(ends(clgate("run" + kBoth, {"closes-descriptors:max=1K"}), 1, {"has the driver closed descriptors"}));
  EXPECT_EQ(check(kLarge).judgement.verdict, Verdict::pass);
}

TEST_F(BrokenDriver, ImpossibleMemoryLimitSkipsNothing) {
  EXPECT_TRUE(ends(clgate("run" + kOnlySmall, {"no-memory"}), 1, {"CL_DEVICE_MAX_MEM_ALLOC_SIZE is 0"}));
}

TEST_F(BrokenDriver, RunawayMemory) {
  expect_costs_one_check(clgate("run --timeout 300" + kBoth, {"runaway-memory:max=1K,once=fired"}), "runaway memory");
}

TEST_F(BrokenDriver, InDiscoveryHidesNoOther) {
  install_broken_driver();
  for (const auto& [way, words] :
       {std::pair{"abort", "SIGABRT"}, {"exit", "status 0"}, {"scribble", "result stream"}, {"hang", "hung"}}) {
    const Finished run = clgate("run --timeout 3" + kOnlySkipped, {.variables = {{"BROKEN_DRIVER", way}}});
    EXPECT_TRUE(ends(run, 1, {"broke while listing its devices", words}));
    EXPECT_EQ(device().device.key, kKey);
  }
  expect_red_reports();
  EXPECT_TRUE(ends(clgate("devices"), 1, {"broken driver: no firmware", kKey}));
}

TEST_F(BrokenDriver, InDiscoveryNamesTheCall) {
  for (const auto& [fault, words] : {std::pair{"crash", "SIGSEGV"}, {"runaway-memory", "ran away"}}) {
    const Finished run = clgate("run --timeout 300", {fault + std::string(":call=clGetDeviceIDs")});
    EXPECT_TRUE(ends(run, 1, {"broke while listing its devices", words, "in clGetDeviceIDs", "Repair it"}));
  }
}

TEST_F(BrokenDriver, WithoutDevicesThatCrashesAtExitIsANote) {
  install_broken_driver();
  EXPECT_TRUE(ends(clgate("run" + kOnlySmall, {.variables = {{"BROKEN_DRIVER", "abort-at-exit"}}}), 0,
                   {"libbroken-driver.so, the worker crashed with SIGABRT at process exit"}));
}

TEST_F(BrokenDriver, ThatWasNotAskedForIsOnlyANote) {
  install_broken_driver();
  EXPECT_TRUE(ends(clgate("run --device " + kKey + kOnlySmall), 0, {"broke while listing its devices"}));
}

TEST_F(BrokenDriver, LeftoversOfRemovedDriversHideNoOther) {
  fs::create_symlink("removed", path(".vendors/dangling.icd"));
  write(".vendors/missing.icd", "libremoved-driver.so\n");
  write(".vendors/empty.icd", "");
  EXPECT_TRUE(ends(clgate("devices"), 0, {"dangling.icd", "libremoved-driver.so cannot be loaded", kKey}));
}

TEST_F(BrokenDriver, CrashAtExitIsJudgedApart) {
  EXPECT_TRUE(ends(clgate("run" + kOnlySmall, {"crash-at-exit"}), 1, {"SIGSEGV at process exit"}));
  EXPECT_EQ(check(kSmall).judgement.verdict, Verdict::pass);
  EXPECT_EQ(check("Process.ExitsCleanly").judgement.verdict, Verdict::error);
}

TEST_F(BrokenDriver, CrashAtExitFailsEveryCommandThatRunsChecks) {
  for (const std::string& command :
       std::vector<std::string>{"explore --minutes 0.01 --seed 1", "describe --filter Visibility.MapCopies/Default",
                                "baseline update" + kOnlySmall}) {
    EXPECT_TRUE(ends(clgate(command, {"crash-at-exit"}), 1, {"Process.ExitsCleanly", "SIGSEGV at process exit"}));
  }
}

TEST_F(BrokenDriver, HangAtExitIsJudgedApart) {
  EXPECT_TRUE(ends(clgate("run" + kOnlySmall + short_deadline(), {"hang-at-exit"}), 1));
  EXPECT_EQ(check(kSmall).judgement.verdict, Verdict::pass);
  EXPECT_EQ(check("Process.ExitsCleanly").observation.signature, "hang at process exit");
}

TEST_F(BrokenDriver, LostDeviceThatFailsStopsTheRunOnce) {
  expect_device_gone(
      clgate("run --filter Visibility", {"device-lost:marker=lost,trigger=clEnqueueMapBuffer,after=0,error=1"}));
  EXPECT_THAT(device().problems.at(0).message, HasSubstr(" returned CL_OUT_OF_RESOURCES"));
}

TEST_F(BrokenDriver, SequenceThatLosesTheDeviceIsNotSaidToPass) {
  EXPECT_TRUE(ends(clgate("run --filter Sequence.MatchesModel/0To63",
                          {"device-lost:marker=lost,trigger=clEnqueueWriteBufferRect,after=9,error=1"}),
                   1, {"the device is gone", "commands failed in another way: ", "no C program: ", "sequence.seq"}));
}

TEST_F(BrokenDriver, LostDeviceThatHangsStopsTheRunOnce) {
  expect_device_gone(clgate("run --filter Visibility --timeout 2", {"device-lost:marker=lost,after=0"}));
}

TEST_F(BrokenDriver, FailureThatDoesNotRepeatStillFails) {
  for (const char* faults : {"stale-map:once=stale", "crash:once=crashed"}) {
    EXPECT_TRUE(
        ends(clgate("run --seed 77" + kOnlySmall, {faults}), 1, {"intermittent or order-dependent", "seed 77"}));
    EXPECT_THAT(read("clgate-results/summary.md"), Not(HasSubstr("repeats: no")));  // the message has said it
  }
}

TEST_F(BrokenDriver, FailureThatNeedsAnEarlierCheckBlamesThat) {
  EXPECT_TRUE(ends(clgate("run" + kBoth, {"crash:nth=4"}), 1, {"FAIL " + kSmall, kLarge + " fails after it"}));
}

TEST_F(BrokenDriver, OutputDoesNotFillOurMemory) {
  // A sanitizer would else keep what clgate has freed.
  Started run =
      start_script("ASAN_OPTIONS=$ASAN_OPTIONS:quarantine_size_mb=2 exec clgate run --timeout 300" + kOnlySmall,
                   {"noisy:bytes=256M,nth=1+hang"});
  run.wait_for_fault("hang");
  EXPECT_LT(os::resident_memory(run.pid()), std::uint64_t{256} << 20);  // half of what the two streams carried
}

TEST_F(BrokenDriver, OutputNeitherForgesResultsNorPilesUp) {
  EXPECT_TRUE(ends(clgate("run" + kBoth, {"noisy:bytes=16M+abort:max=1K"}), 1));
  EXPECT_THAT(device().checks, SizeIs(2));
  EXPECT_EQ(check(kLarge).judgement.verdict, Verdict::pass);
  EXPECT_THAT(check(kSmall).observation.detail, HasSubstr("driver: fatal error"));
  EXPECT_LT(read("clgate-results/results.json").size(), 20'000U);
  expect_red_reports();
}

TEST_F(BrokenDriver, HostileNamesGiveValidReportsAndSafeFiles) {
  const Finished run = clgate("run" + kBoth, {"hostile-names+stale-map:max=1K"});
  EXPECT_TRUE(ends(run, 1));
  EXPECT_THAT(run.out + run.err, Not(HasSubstr("\x1b")));
  expect_red_reports();
  EXPECT_THAT(read("clgate-results/report.html"), Not(HasSubstr("../<b>")));
  EXPECT_TRUE(ends(validate("results-1", "clgate-results/results.json"), 0));

  EXPECT_TRUE(ends(clgate("baseline update --from clgate-results --accept-failures broken"), 0));
  EXPECT_THAT(baseline::files_of(path("baselines")).at(0).filename().string(),
              testing::MatchesRegex("[a-z0-9_-]+\\.json"));
  EXPECT_TRUE(ends(clgate("baseline check"), 0));
}

}  // namespace
}  // namespace clgate::test
