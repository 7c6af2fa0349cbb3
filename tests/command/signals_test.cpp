// Runs that are stopped, killed or suspended, and readers that leave or stall.

#include <csignal>
#include <thread>

#include "command/fixture.hpp"
#include "os/system.hpp"

namespace clgate::test {
namespace {

namespace fs = std::filesystem;

class Signals : public CommandTest {
 protected:
  /// Sends the signal once the first check has passed and the second hangs.
  Finished interrupt(const std::string& command, int signal) {
    Started run = start(command + kBoth + " --timeout 300", {"forks-helper+hang-ignoring-term:min=64K"});
    run.wait_for_fault("hang-ignoring-term");
    EXPECT_THAT(processes(), SizeIs(testing::Ge(4)));  // clgate, the worker, its guard and its helper
    run.signal(signal);
    Finished finished = run.wait();
    wait_until([&] { return processes().empty(); }, "the worker and its helper to die");
    return finished;
  }
};

TEST_F(Signals, StopSignalsReportWhatRan) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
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

TEST_F(Signals, StalledReaderLosesNoReportAndSigtermStillEnds) {
  Started run =
      start_script("mkfifo full; exec 7<>full; dd if=/dev/zero of=full bs=1k oflag=nonblock; exec clgate run" +
                   kOnlySmall + " >full");
  wait_until(
      [&] {
        return os::read_kernel_file(path("clgate-results/summary.md")).value_or("").find("PASSED") != std::string::npos;
      },
      "the reports");
  EXPECT_TRUE(run.is_running());
  run.signal(SIGTERM);
  EXPECT_TRUE(ends(run.wait(), 2, {"stopped by SIGTERM; the reports are complete"}));
  EXPECT_EQ(check(kSmall).judgement.verdict, Verdict::pass);
}

TEST_F(Signals, SuspendedJobIsNoHang) {
  ASSERT_TRUE(ends(clgate("run" + kOnlySmall), 0));  // compiles the kernels
  Started run = start("run --timeout 6" + kOnlySmall, {"pace:on=map,nth=1,us=1000000"});
  run.wait_for_fault("pace");
  const std::vector<int> job = processes();

  for (const int process : job) ::kill(process, SIGSTOP);
  std::this_thread::sleep_for(std::chrono::seconds(7));
  run.signal(SIGCONT);
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  for (const int process : processes()) ::kill(process, SIGCONT);

  EXPECT_TRUE(ends(run.wait(), 0));
}

TEST_F(Signals, RunThatSharesTheFolderWaitsAndInheritsNoGreen) {
  Started first = start("run --timeout 300" + kOnlySmall, {"hang"});
  first.wait_for_fault("hang");
  Started second = start("run --timeout 300 --seed 2" + kOnlySmall, {"hang"});
  second.wait_for_err("waiting for clgate-results: another clgate process is using it");
  EXPECT_EQ(results().runs.at(0).options.execution.seed, 1);

  first.signal(SIGTERM);
  EXPECT_TRUE(ends(first.wait(), 1));
  second.wait_for_fault("hang");
  second.signal(SIGKILL);

  EXPECT_EQ(second.wait().status, 128 + SIGKILL);
  EXPECT_EQ(results().runs.at(0).options.execution.seed, 2);
  expect_red_reports();
}

}  // namespace
}  // namespace clgate::test
