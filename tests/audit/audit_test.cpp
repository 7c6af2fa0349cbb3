#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>

#include "model/text.hpp"
#include "support/command.hpp"

namespace clgate::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::string audited(const std::string& program, const std::string& scenario) {
  return fmt::format("{} {}", model::shell_word(CLGATE_AUDITED "/" + program), scenario);
}

/// Such as "maps.c:12", for the line that the program's comment marks.
std::string blamed_place(const std::string& program, const std::string& scenario) {
  std::istringstream lines(os::read_file(fmt::format("{}/tests/audit/programs/{}.c", CLGATE_SOURCE_DIR, program)));
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const std::size_t mark = line.find("// blamed:");
    if (mark != std::string::npos && (line + ' ').find(' ' + scenario + ' ', mark) != std::string::npos)
      return fmt::format("{}.c:{}", program, number);
  }
  throw std::runtime_error("no line is marked for " + scenario);
}

std::vector<std::string> lines_that_start(const std::string& text, const std::string& start) {
  std::vector<std::string> lines = model::split(text, "\n");
  std::erase_if(lines, [&](const std::string& line) { return !line.starts_with(start); });
  return lines;
}

struct Mistake {
  std::string program;
  std::string scenario;
  std::string finding;
  std::string call;
};

void PrintTo(const Mistake& mistake, std::ostream* stream) { *stream << mistake.scenario; }

class Mistakes : public testing::TestWithParam<Mistake> {
 protected:
  Sandbox sandbox_;
};

TEST_P(Mistakes, IsFoundOnceAndNamed) {
  const auto& [program, scenario, finding, call] = GetParam();
  // The first run fills the driver's cache of kernels, so that no pause of the program is too short.
  const Finished run = sandbox_.shell(fmt::format("{0} >/dev/null; clgate audit -- {0}", audited(program, scenario)));
  EXPECT_EQ(run.status, 1) << run;
  EXPECT_THAT(lines_that_start(run.out, "FOUND"), testing::ElementsAre(HasSubstr(" " + finding + ": "))) << run;
  EXPECT_THAT(lines_that_start(run.out, "  call"), testing::ElementsAre("  call    " + call)) << run;
  EXPECT_THAT(run.out, testing::ContainsRegex(fmt::format("{}\n[^\n]*/{}\n", call, blamed_place(program, scenario))));
  EXPECT_THAT(run.out, testing::ContainsRegex("\n  rule    [^\n]+\n  fix     [^\n]+\n"));
}

TEST_P(Mistakes, MendedTwinIsClean) {
  const Finished run = sandbox_.clgate("audit -- " + audited(GetParam().program, GetParam().scenario) + " mended");
  EXPECT_EQ(run.status, 0) << run;
}

INSTANTIATE_TEST_SUITE_P(Audit, Mistakes,
                         testing::ValuesIn(std::vector<Mistake>{
                             {"transfers", "reused_source", "late-source", "clEnqueueWriteBuffer"},
                             {"transfers", "freed_source", "late-source", "clEnqueueWriteBuffer"},
                             {"transfers", "image_source", "late-source", "clEnqueueWriteImage"},
                             {"transfers", "unawaited_read", "late-delivery", "clEnqueueReadBuffer"},
                             {"transfers", "wrong_event", "late-delivery", "clEnqueueReadBuffer"},
                             {"transfers", "unawaited_map", "late-delivery", "clEnqueueMapBuffer"},
                             {"transfers", "two_queues", "other-order", "clEnqueueCopyBuffer"},
                             {"transfers", "unordered", "other-order", "clEnqueueCopyBuffer"},
                             {"transfers", "upload_queue", "other-order", "clEnqueueWriteBuffer"},
                             {"transfers", "lost_race", "early-transfer", "clEnqueueReadBuffer"},
                             {"transfers", "overtaken", "call-order", "clEnqueueFillBuffer"},
                             {"maps", "zero_copy", "copied-host-pointer", "clCreateBuffer"},
                             {"maps", "with_extension", "copied-host-pointer", "clCreateBuffer"},
                             {"maps", "host_image", "copied-host-pointer", "clCreateImage2D"},
                             {"maps", "after_unmap", "unmapped-is-gone", "clEnqueueMapBuffer"},
                             {"maps", "late_pixel", "unmapped-is-gone", "clEnqueueMapImage"},
                             {"maps", "partial_write", "invalidated-map", "clEnqueueMapBuffer"},
                             {"maps", "read_only", "lost-stores", "clEnqueueMapBuffer"},
                             {"maps", "workers", "shared-host-pointer", "clCreateBuffer"},
                             {"maps", "still_mapped", "use-while-mapped", "clEnqueueNDRangeKernel"},
                             {"maps", "watched", "write-while-mapped", "clEnqueueNDRangeKernel"},
                             {"maps", "overlap", "overlapping-maps", "clEnqueueMapBuffer"},
                             {"allocations", "unfilled", "dirty-memory", "clCreateBuffer"},
                             {"allocations", "blank_image", "dirty-memory", "clCreateImage"},
                             {"allocations", "blank_svm", "dirty-memory", "clSVMAlloc"},
                             {"allocations", "unchecked", "failure-at-first-use", "clEnqueueWriteBuffer"},
                             {"allocations", "lost_kernel", "failure-at-first-use", "clEnqueueNDRangeKernel"},
                             {"allocations", "null_map", "failure-at-first-use", "clEnqueueMapBuffer"},
                             {"allocations", "fallback", "no-pinned-memory", "clCreateBuffer"},
                         }),
                         [](const auto& row) { return row.param.scenario; });

class SoundPrograms : public testing::TestWithParam<std::string> {};

TEST_P(SoundPrograms, AreNotAccused) {
  const Finished run = Sandbox().clgate("audit -- " + audited("sound", GetParam()));
  EXPECT_EQ(run.status, 0) << run;
  EXPECT_THAT(run.out, Not(HasSubstr("As it is"))) << "the program failed";
}

INSTANTIATE_TEST_SUITE_P(Audit, SoundPrograms,
                         testing::Values("gives_up", "names_its_way", "callbacks", "polling", "user_events",
                                         "cancelled", "chained", "threads", "old_calls", "native_kernel", "leaves_work",
                                         "staging", "halves", "retries", "fine_grained", "long_queue"),
                         [](const auto& row) { return row.param; });

class Audit : public testing::Test {
 protected:
  /// The arguments that audit a script, in which `sound` and `unsound` run such a program.
  std::string of_script(const std::string& script, const std::string& options = "") {
    sandbox_.write("script", fmt::format("sound() {{ {}; }}\nunsound() {{ {}; }}\n{}\n", audited("sound", "retries"),
                                         audited("maps", "partial_write"), script));
    return fmt::format("audit {} -- sh script", options);
  }

  Sandbox sandbox_;
};

TEST_F(Audit, GivesEachOfTwoMistakesAFinding) {
  const Finished run = sandbox_.clgate("audit -- " + audited("transfers", "two_mistakes"));
  EXPECT_THAT(lines_that_start(run.out, "FOUND"),
              testing::ElementsAre(HasSubstr("late-source"), HasSubstr("late-delivery")))
      << run;
}

TEST_F(Audit, OnlyNotesAFallbackThatComputesOtherwise) {
  const Finished run = sandbox_.clgate("audit -- " + audited("sound", "on_the_host"));
  EXPECT_EQ(run.status, 0) << run;
  EXPECT_THAT(run.out, testing::StartsWith("NOTE: when this call was refused its memory"));
}

TEST_F(Audit, WarnsFirstAndSkipsWhatTheProgramHasNoCallFor) {
  const Finished run = sandbox_.clgate(of_script("sound"));
  EXPECT_THAT(run.err, testing::StartsWith("clgate: sh will be run several times"));
  EXPECT_THAT(run.out, HasSubstr("Nothing found in 5 runs, under 2 behaviours"));
}

TEST_F(Audit, FindsTheOneProcessOfAScriptAndKeepsItsOutput) {
  sandbox_.write("kept/mine", "text");
  const Finished run = sandbox_.clgate(of_script("sound; unsound; sound", "--out kept"));
  EXPECT_THAT(lines_that_start(run.out, "FOUND"), testing::ElementsAre(HasSubstr("invalidated-map"))) << run;
  EXPECT_THAT(run.out, HasSubstr("line 2 of the standard output is \"first 1532713819, "));
  EXPECT_THAT(run.out, testing::StartsWith(sandbox_.read("kept/report.txt")));
  EXPECT_NE(sandbox_.read("kept/invalidated-map/stdout"), sandbox_.read("kept/as-it-is/stdout"));

  EXPECT_EQ(sandbox_.clgate(of_script("sound", "--out kept")).status, 0);
  EXPECT_FALSE(exists(sandbox_.path("kept/invalidated-map")));
  EXPECT_EQ(sandbox_.read("kept/mine"), "text");
}

TEST_F(Audit, CannotTellWithoutAnOpenClCall) {
  const Finished run = sandbox_.clgate("audit -- true");
  EXPECT_EQ(run.status, 2) << run;
  EXPECT_THAT(run.out, HasSubstr("the layer was not loaded"));
}

TEST_F(Audit, CannotTellIfPlainRunsDiffer) {
  const Finished run = sandbox_.clgate(of_script("unsound; echo $$"));
  EXPECT_EQ(run.status, 2) << run;
  EXPECT_THAT(run.out, HasSubstr("two runs of the program as it is differ: line 2 of the standard output"));
}

TEST_F(Audit, DoesNotAccuseAProgramThatDiffersOnce) {
  const Finished run = sandbox_.clgate(of_script("sound; echo >>runs; [ $(wc -l <runs) != 3 ] || echo rare"));
  EXPECT_EQ(run.status, 2) << run;
  EXPECT_THAT(run.out, HasSubstr("in some runs and not in others"));
}

TEST_F(Audit, DoesNotAccuseAProgramThatChangesForGood) {
  const Finished run = sandbox_.clgate(of_script("sound; echo >>runs; [ $(wc -l <runs) -lt 3 ] || echo later"));
  EXPECT_EQ(run.status, 2) << run;
  EXPECT_THAT(run.out, HasSubstr("two runs of the program as it is differ"));
}

TEST_F(Audit, StopsARunThatHangs) {
  const Finished run = sandbox_.clgate(of_script("unsound | grep -q 'first [0-9]\\{9\\}' && sleep 1000; true"));
  EXPECT_EQ(run.status, 2) << run;
  EXPECT_THAT(run.out, HasSubstr("when an invalidating map holds garbage, the program did not end"));
  EXPECT_THAT(sandbox_.processes(), IsEmpty());
}

TEST_F(Audit, LeavesInAComparedFileTheResultOfOnePlainRun) {
  sandbox_.write("log", "mine\n");
  const Finished run = sandbox_.clgate(of_script("unsound >>log", "--compare log"));
  EXPECT_EQ(run.status, 1) << run;
  EXPECT_THAT(run.out, HasSubstr("line 2 of log is"));
  EXPECT_THAT(sandbox_.read("log"), testing::MatchesRegex("mine\nfirst 1, checksum [0-9]+\n"));
}

TEST_F(Audit, EndsWithAPlainRun) {
  EXPECT_EQ(sandbox_.clgate(of_script("sound >unnamed")).status, 0);
  EXPECT_THAT(sandbox_.read("unnamed"), testing::StartsWith("first 1,"));
}

TEST_F(Audit, DoesNotAccuseAProcessWhoseErrorAScriptDrops) {
  const Finished run = sandbox_.clgate(of_script(audited("sound", "polling") + " | cat"));
  EXPECT_EQ(run.status, 0) << run;
}

TEST_F(Audit, IsNotDeceivedByAnOldComparedFile) {
  sandbox_.write("result", "old");
  const Finished run = sandbox_.clgate(of_script("sound", "--compare result"));
  EXPECT_EQ(run.status, 2) << run;
  EXPECT_THAT(run.out, HasSubstr("did not write result"));
  EXPECT_EQ(sandbox_.read("result"), "old");
}

TEST_F(Audit, SeesThatAnAlteredRunWroteNoFile) {
  const Finished run = sandbox_.clgate(of_script("unsound | grep -q 'first 1,' && echo >done; true", "--compare done"));
  EXPECT_THAT(run.out, HasSubstr("done was not written")) << run;
  EXPECT_EQ(sandbox_.read("done"), "\n");
}

TEST_F(Audit, GivesEveryRunTheSameInput) {
  const std::string audit = "clgate " + of_script("sound; cksum | tee -a sums");
  const Finished run = sandbox_.shell(fmt::format("seq 100000 >in; cksum <in >sums; cat in | {0} && {0} <in", audit));
  EXPECT_EQ(run.status, 0) << run;
  EXPECT_EQ(sandbox_.shell("uniq -c sums | awk '{print $1}'").out, "11\n");
}

TEST_F(Audit, IsNotBlockedByAnIdleOrAnEndlessPipe) {
  const Finished run =
      sandbox_.shell(fmt::format("mkfifo idle; clgate {0} <>idle && yes | clgate {0}", of_script("sound")));
  EXPECT_EQ(run.status, 0) << run;
}

TEST_F(Audit, PassesOnASignalAndPutsTheResultBack) {
  Started audit = sandbox_.start(of_script(
      "trap 'touch told; exit' TERM; unsound >result; grep -q 'first 1,' result || { sleep 1000 & touch hung; wait; }",
      "--compare result"));
  wait_until([&] { return exists(sandbox_.path("hung")); }, "an altered run");
  audit.signal(SIGTERM);
  const Finished run = audit.wait();
  EXPECT_EQ(run.status, 2) << run;
  EXPECT_THAT(run.err, HasSubstr("stopped by SIGTERM"));
  EXPECT_TRUE(exists(sandbox_.path("told")));
  EXPECT_THAT(sandbox_.read("result"), testing::StartsWith("first 1,"));
  EXPECT_THAT(sandbox_.processes(), IsEmpty());
  EXPECT_TRUE(is_empty(sandbox_.path(".tmp")));
}

// Under the user's layer the program's unmapped reads are stale in every run, so no behaviour changes them.
TEST_F(Audit, KeepsTheUsersLayers) {
  const Finished run = sandbox_.clgate("audit -- " + audited("maps", "zero_copy"), {.faults = "discrete"});
  EXPECT_EQ(run.status, 0) << run;
}

}  // namespace
}  // namespace clgate::test
