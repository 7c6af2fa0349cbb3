// Whatever a driver does, the user gets a valid report that says what happened.

#include <csignal>

#include "command/fixture.hpp"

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

TEST_F(BrokenDriver, HangAtExitIsJudgedApart) {
  EXPECT_TRUE(ends(clgate("run" + kOnlySmall + short_deadline(), {"hang-at-exit"}), 1));
  EXPECT_EQ(check(kSmall).judgement.verdict, Verdict::pass);
  EXPECT_EQ(check("Process.ExitsCleanly").observation.signature, "hang at process exit");
}

TEST_F(BrokenDriver, LostDeviceThatFailsStopsTheRunOnce) {
  expect_device_gone(
      clgate("run --filter Visibility", {"device-lost:marker=lost,trigger=clEnqueueMapBuffer,after=0,error=1"}));
}

TEST_F(BrokenDriver, LostDeviceThatHangsStopsTheRunOnce) {
  expect_device_gone(clgate("run --filter Visibility --timeout 2", {"device-lost:marker=lost,after=0"}));
}

TEST_F(BrokenDriver, FailureThatDoesNotRepeatStillFails) {
  for (const char* faults : {"stale-map:once=stale", "crash:once=crashed"}) {
    EXPECT_TRUE(
        ends(clgate("run --seed 77" + kOnlySmall, {faults}), 1, {"intermittent or order-dependent", "seed 77"}));
  }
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
  EXPECT_TRUE(ends(validate("results", "clgate-results/results.json"), 0));

  EXPECT_TRUE(ends(clgate("baseline update --from clgate-results --accept-failures broken"), 0));
  EXPECT_THAT(baseline::files_of(path("baselines")).at(0).filename().string(),
              testing::MatchesRegex("[a-z0-9_-]+\\.json"));
  EXPECT_TRUE(ends(clgate("baseline check"), 0));
}

using Devices = CommandTest;

TEST_F(Devices, NoPlatformSaysWhatToInstall) {
  fs::remove(path(".vendors/pocl.icd"));
  EXPECT_TRUE(ends(clgate("run"), 2, {"no OpenCL device was found", "pocl-opencl-icd"}));
  expect_red_reports();
}

TEST_F(Devices, PlatformWithoutDevicesIsNamed) {
  EXPECT_TRUE(ends(clgate("run", {"no-devices"}), 2, {"Portable Computing Language", "has no devices"}));
}

TEST_F(Devices, DriverListedTwiceIsTestedOnce) {
  ASSERT_TRUE(ends(clgate("run" + kOnlySkipped), 3));
  write(".vendors/again.icd", "/." + device().device.library);
  EXPECT_TRUE(ends(clgate("run" + kOnlySkipped), 3, {"listed twice"}));
  EXPECT_THAT(results().runs.at(0).devices, SizeIs(1));
}

TEST_F(Devices, IdenticalCardsShareABaselineAndAreToldApart) {
  const Setting two_cards{"fake-gpu", {{"POCL_DEVICES", "pthread pthread"}}};
  ASSERT_TRUE(ends(clgate("run --expect-devices 2" + kOnlySmall, two_cards), 0));
  const std::vector<model::DeviceResult> cards = results().runs.at(0).devices;
  ASSERT_THAT(cards, SizeIs(2));
  EXPECT_EQ(cards[0].device.key, cards[1].device.key);
  EXPECT_EQ(cards[1].device.selector, "0000:f2:00.0");
  EXPECT_NE(xpath("string(//testsuite[1]/@name)"), xpath("string(//testsuite[2]/@name)"));
  EXPECT_TRUE(ends(clgate("baseline update --from clgate-results"), 0));
  EXPECT_THAT(baseline::files_of(path("baselines")), SizeIs(1));

  EXPECT_TRUE(ends(clgate("run --device F2:00.0" + kOnlySkipped, two_cards), 3));
  EXPECT_EQ(device().device.pci_address, "0000:f2:00.0");
}

TEST_F(Devices, OpenCl12IsTested) {
  EXPECT_TRUE(ends(clgate("run" + kOnlySmall + ":Process", {"opencl-1.2"}), 0));
  EXPECT_THAT(device().device.opencl_version, HasSubstr("OpenCL 1.2"));
}

TEST_F(Devices, SecondUserWaitsUntilTheHolderDies) {
  const std::string other_user = unprivileged_clgate();
  Started holder = start_script("umask 077; exec clgate run --timeout 300" + kOnlySmall, {"hang"});
  holder.wait_for_fault("hang");

  Started second = start_script(other_user + "run --out second" + kOnlySkipped);
  second.wait_for_err("another clgate process is using it");
  EXPECT_TRUE(second.is_running());
  holder.signal(SIGKILL);

  EXPECT_TRUE(ends(second.wait(), 3));
  EXPECT_THAT(device("second").checks, SizeIs(1));
}

TEST_F(Devices, UnusableLockFolderIsNamed) {
  EXPECT_TRUE(ends(clgate("run" + kOnlySkipped, {.variables = {{"CLGATE_LOCK_DIR", "missing"}}}), 2,
                   {"missing/", "CLGATE_LOCK_DIR"}));
}

class Signals : public CommandTest {
 protected:
  /// Sends the signal once the first check has passed and the second hangs.
  Finished interrupt(const std::string& command, int signal) {
    Started run = start(command + kBoth + " --timeout 300", {"hang-ignoring-term:min=64K"});
    run.wait_for_fault("hang-ignoring-term");
    EXPECT_THAT(processes(), SizeIs(testing::Ge(2)));
    run.signal(signal);
    Finished finished = run.wait();
    wait_until([&] { return processes().empty(); }, "the worker to die");
    return finished;
  }
};

TEST_F(Signals, SigintAndSigtermReportWhatRan) {
  for (const int signal : {SIGINT, SIGTERM}) {
    EXPECT_TRUE(ends(interrupt("run", signal), 1, {"stopped by " + os::signal_name(signal)}));
    EXPECT_THAT(device().checks, SizeIs(1));
    EXPECT_EQ(check(kSmall).judgement.verdict, Verdict::pass);
    expect_red_reports();
    EXPECT_TRUE(fs::is_empty(path(".tmp")));
  }
}

TEST_F(Signals, SigkillLeavesNoEarlierGreen) {
  ASSERT_TRUE(ends(clgate("run" + kOnlySmall), 0));
  EXPECT_EQ(interrupt("run", SIGKILL).status, 128 + SIGKILL);
  expect_red_reports();
  EXPECT_TRUE(ends(clgate("report clgate-results --out again"), 1, {"has not finished"}));
}

TEST_F(Signals, LeaveTheBaselineOfAnUnfinishedUpdateAlone) {
  const std::string before = R"({"format": 1, "key": ")" + kKey + "\"}";
  write(kBaselineFile, before);
  EXPECT_TRUE(ends(interrupt("baseline update", SIGTERM), 2, {"no baseline was changed"}));
  EXPECT_EQ(interrupt("baseline update", SIGKILL).status, 128 + SIGKILL);
  EXPECT_EQ(read(kBaselineFile), before);
}

TEST_F(Signals, ClosedPipeLosesNoReportAndLeavesNoLitter) {
  EXPECT_TRUE(ends(shell("clgate list | true; clgate run" + kOnlySkipped + " 2>&1 | true"), 0));
  EXPECT_THAT(device().checks, SizeIs(1));
  EXPECT_TRUE(fs::is_empty(path(".tmp")));
}

}  // namespace
}  // namespace clgate::test
