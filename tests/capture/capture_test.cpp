// `clgate capture` on a real program, and its file as a check.

#include <csignal>

#include "command/fixture.hpp"
#include "sequence/text.hpp"

namespace clgate::test {
namespace {

using sequence::CommandSpec, sequence::Op;

class Capture : public CommandTest {
 protected:
  static std::string capturing(const std::string& job) {
    return "capture --to mine/app.seq -- " CLGATE_CAPTURED " " + job;
  }

  Finished capture(const std::string& job, const Setting& setting = {}) { return clgate(capturing(job), setting); }

  Finished run_file(const std::string& options, const Setting& setting = {}) {
    return clgate("run --checks mine --filter Own --timeout 900" + options, setting);
  }

  std::vector<CommandSpec> lines() const { return sequence::read_file(path("mine/app.seq")).sequence.commands; }

  /// How many of the program's calls the file counts.
  sequence::Size times(Op op, sequence::Size size) const {
    sequence::Size sum = 0;
    for (const CommandSpec& line : lines()) sum += line.op == op && line.size == size ? line.times : 0;
    return sum;
  }
};

TEST_F(Capture, FramesFoldAndKeepTheirCountButNoKernelOrArgument) {
  const Finished run = capture("frames 200 password");
  ASSERT_TRUE(ends(run, 0, {"200 kernel launches: left out"}));
  EXPECT_EQ(run.out, "207\n");
  EXPECT_LT(lines().size(), 20);
  EXPECT_EQ(times(Op::write, 100000), 200);
  EXPECT_EQ(times(Op::read, 100000), 200);
  EXPECT_THAT(read("mine/app.seq"), Not(testing::AnyOf(HasSubstr("secret_name"), HasSubstr("password"))));
}

TEST_F(Capture, TheFileChecksUploadsAndReadbacksAndAFailureBecomesAProgram) {
  ASSERT_TRUE(ends(capture("frames 3"), 0));
  EXPECT_TRUE(ends(run_file(" --no-timing"), 0, {"1 passed"}));
  for (const char* fault : {"empty-write", "short-read"}) {
    EXPECT_TRUE(ends(run_file(" --no-timing", {fault}), 1, {"FAIL Own.app", "shrunk to 3 commands"}));
    const std::string build = build_command("clgate-results/" + check("Own.app").reproducer);
    EXPECT_TRUE(ends(shell(build + " && ./program", {fault}), 1, {"FAIL"}));
    EXPECT_TRUE(ends(shell("./program"), 0));
  }
}

TEST_F(Capture, ImagesOfEachSizeOfPixelAreCheckedWithTheirPitches) {
  ASSERT_TRUE(ends(capture("images"), 0));
  for (const sequence::Size pixel : sequence::kPixelSizes) EXPECT_EQ(times(Op::read_image, 35 * pixel), 1) << pixel;
  EXPECT_TRUE(ends(run_file(" --no-timing"), 0, {"1 passed"}));
  EXPECT_TRUE(ends(run_file(" --no-timing", {"image-read-pitch-ignored"}), 1, {"r8", "reproducer-1.c"}));
}

TEST_F(Capture, KeepsFlagsPlacesAndKindsAndSaysWhatItCannot) {
  ASSERT_TRUE(ends(capture("variety"), 0, {"1 call of clEnqueueCopyBufferRect: left out", "are one buffer"}));
  const std::string file = read("mine/app.seq");
  for (const char* part :
       {"size=8192 placement=alloc-host-ptr", "size=8192 placement=use-host-ptr", "buffer=2 size=4096 offset=4096",
        "buffer=3 size=100 offset=8 host=pinned-memory", "rows=5 size=7 offset=3 row=2 row-pitch=64",
        "size=64 offset=32 period=16", "source=1 size=300 offset=2 other-offset=1", "migration=to-host",
        "size=512 kind=coarse-svm", "size=200 offset=16", "size=40 offset=32", "clEnqueueCopyBufferRect: left out"})
    EXPECT_THAT(file, HasSubstr(part));
  EXPECT_TRUE(ends(run_file(" --no-timing"), 0, {"1 passed"}));
}

TEST_F(Capture, EachWriteToABufferIsReadBackAndMapsAloneHaveARate) {
  ASSERT_TRUE(ends(capture("planes"), 0));
  EXPECT_TRUE(ends(run_file(" --no-timing", {"empty-write:min=5K"}), 1, {"FAIL Own.app"}));
  ASSERT_TRUE(ends(capture("maps 9"), 0));
  EXPECT_TRUE(ends(run_file(" --no-strict"), 0));
  EXPECT_TRUE(device().checks.back().observation.measurement);
}

TEST_F(Capture, AHarmfulBugKeepsBothChecksFromRunning) {
  ASSERT_TRUE(ends(capture("variety"), 0));
  write(kBaselineFile, R"({"format": 2, "key": ")" + kKey + R"(", "known_failures": {
    "A.B": {"reason": "it faults the card", "skip": true, "avoid": ["migrate+to-host"]}}})");
  // A migration that reached the driver would crash.
  EXPECT_TRUE(
      ends(run_file(" --strict --no-built-in", {"crash:call=clEnqueueMigrateMemObjects"}), 2, {"migrate+to-host"}));
  EXPECT_THAT(device().checks, SizeIs(2));
  for (const model::CheckResult& each : device().checks) EXPECT_TRUE(each.observation.not_run) << each.info.id;
}

TEST_F(Capture, AFeatureThatOnlyRandomSequencesAvoidIsRun) {
  ASSERT_TRUE(ends(capture("tiny"), 0));
  write(kBaselineFile, R"({"format": 3, "key": ")" + kKey + R"(", "known_failures": {
    "A.B": {"reason": "some other bytes are wrong", "signature": "other", "avoid": ["write+non-blocking"]}}})");
  EXPECT_TRUE(ends(run_file(" --no-timing"), 0, {"1 passed"}));
}

TEST_F(Capture, FoldsTheCallsOfAllThreadsAndProcesses) {
  ASSERT_TRUE(
      ends(clgate("capture --to mine/app.seq -- sh -c '$0 threads 500 & $0 tiny 9; wait' " CLGATE_CAPTURED), 0));
  for (const sequence::Size size : {101, 102, 103, 104}) EXPECT_EQ(times(Op::read, size), 500);
  EXPECT_EQ(times(Op::write, 64), 9);
  EXPECT_LT(lines().size(), 50);
  EXPECT_TRUE(ends(run_file(" --no-timing"), 0, {"1 passed"}));
}

TEST_F(Capture, KeepsTheCallsOfAProgramThatCrashesAndTheUsersOwnLayer) {
  EXPECT_TRUE(ends(capture("killed 5"), 128 + SIGKILL, {"SIGKILL ended the program"}));
  EXPECT_EQ(times(Op::read, 321), 5);
  EXPECT_TRUE(ends(capture("tiny", {"crash:call=clEnqueueReadBuffer"}), 128 + SIGSEGV));
  EXPECT_EQ(times(Op::read, 64), 1);
}

TEST_F(Capture, PassesOnArgumentsInputOutputAndStatusAndLeavesNoProcess) {
  write("app.sh", CLGATE_CAPTURED " tiny; cat; printf '[%s]' \"$@\"; echo wrong >&2; setsid sleep 600 & exit 7");
  const Finished run = shell("echo given | clgate capture --to mine/app.seq -- sh app.sh --to '' 'a b' --");
  EXPECT_TRUE(ends(run, 7, {"wrong\n"}));
  EXPECT_EQ(run.out, "given\n[--to][][a b][--]");
  EXPECT_THAT(processes(), IsEmpty());
  EXPECT_EQ(clgate("capture --to mine/app.seq -- sh -c 'echo $0'").out, "sh\n");
}

TEST_F(Capture, PassesOnASignalAndTakesTheProgramWithItIfKilled) {
  Started stopped = start(capturing("waits"));
  stopped.wait_for_err("waiting");
  stopped.signal(SIGTERM);
  EXPECT_TRUE(ends(stopped.wait(), 128 + SIGTERM, {"SIGTERM ended the program"}));
  EXPECT_EQ(times(Op::read, 321), 1);

  Started killed = start("capture --to b.seq -- setsid --wait --fork " CLGATE_CAPTURED " waits");
  killed.wait_for_err("waiting");
  killed.signal(SIGKILL);
  wait_until([&] { return processes().empty(); }, "the program to end");
}

TEST_F(Capture, ASignalToTheWholeGroupArrivesOnce) {
  write("count.py", R"(import os, signal, time
got = []
signal.signal(signal.SIGUSR1, lambda *_: got.append(1))
os.killpg(0, signal.SIGUSR1)
time.sleep(0.3)
print(len(got)))");
  EXPECT_EQ(shell("exec setsid -w clgate capture --to a.seq -- " CLGATE_PYTHON " count.py").out, "1\n");
}

TEST_F(Capture, WithNothingToRecordItSaysWhyAndKeepsTheOldFile) {
  write("mine/app.seq", "old");
  EXPECT_TRUE(ends(clgate("capture --to mine/app.seq -- true"), 2, {"no OpenCL call", "takes no layer"}));
  EXPECT_TRUE(ends(clgate("capture --to mine/app.seq -- false"), 1, {"was not written"}));
  EXPECT_TRUE(ends(capture("nothing"), 2, {"no memory command"}));
  EXPECT_EQ(read("mine/app.seq"), "old");
}

TEST_F(Capture, BadUsageIsNamedBeforeTheProgramRuns) {
  for (const auto& [arguments, cause] :
       std::map<std::string, std::string>{{"-- touch ran", "--to FILE.seq is needed"},
                                          {"--to a.seq touch ran", "after --"},
                                          {"--to a.txt -- touch ran", "ends in .seq"},
                                          {"--to 'a b.seq' -- touch ran", "only letters"},
                                          {"--to /proc/a.seq -- touch ran", "/proc"},
                                          {"--to a.seq -- no-such-program", "there is no program no-such-program"}})
    EXPECT_TRUE(ends(clgate("capture " + arguments), 2, {cause}));
  EXPECT_FALSE(exists(path("ran")));
}

TEST_F(Capture, AFileOfRelease2StillRunsUnderTheSameIds) {
  const std::string folder = " --checks '" CLGATE_SOURCE_DIR "/tests/fixtures/captured-2.0.0' --filter Own";
  EXPECT_TRUE(ends(clgate("list" + folder), 0, {"Own.ffmpeg/Rate_1168ae41", "Own.opencv/Rate_73dc0608"}));
  EXPECT_TRUE(ends(clgate("run --no-timing" + folder), 0, {"2 passed"}));
}

using AloneCapture = Capture;

TEST_F(AloneCapture, TheFileIsARateThatANewCaptureDoesNotInherit) {
  // The pace outweighs the host's own speed.
  const Setting usual{"pace:rate=0.4"};
  ASSERT_TRUE(ends(capture("large 50"), 0));
  ASSERT_TRUE(ends(clgate("baseline update --checks mine --filter Own", usual), 0, {"Own.app/Rate_"}));
  EXPECT_TRUE(ends(run_file(" --strict", {"pace:rate=0.2"}), 1, {"FAIL Own.app/Rate_", "slower"}));
  EXPECT_NEAR(device().checks.back().observation.measurement.value().samples.front().value, 0.18, 0.025);
  ASSERT_TRUE(ends(capture("tiny 50"), 0));
  EXPECT_TRUE(ends(run_file(" --strict", usual), 2, {"baseline update"}));
}

}  // namespace
}  // namespace clgate::test
