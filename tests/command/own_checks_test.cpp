// The programs and sequences of --checks.

#include "command/fixture.hpp"

namespace clgate::test {
namespace {

class OwnChecks : public CommandTest {
 protected:
  void add_script(const std::string& name, const std::string& body) {
    add_executable(name, "#!/bin/sh\n" + body + "\n");
  }

  void add_executable(const std::string& name, const std::string& content) {
    write("mine/" + name, content);
    permissions(path("mine/" + name), std::filesystem::perms::owner_all);
  }

  Finished run_own(const std::string& options = "", const Setting& setting = {}) {
    return clgate("run --checks mine --filter Own" + options, setting);
  }

  Verdict verdict_of(const std::string& id) const { return check(id).judgement.verdict; }
};

TEST_F(OwnChecks, AProgramPassesSkipsFailsCrashesOrHangs) {
  add_script("passes", "test \"$CLGATE_DEVICE\" = " + kKey + " && test $(cat \"$OCL_ICD_VENDORS\"/*.icd | wc -l) = 1");
  add_script("skips", "echo no doubles here; exit 77");
  add_script("fails", "echo '<wrong>'; exit 3");
  add_script("crashes", "kill -SEGV $$");
  add_script("hangs", "sleep 1000");
  write("mine/fails.c", "int main;");
  EXPECT_TRUE(
      ends(run_own(" --timeout 3"), 1, {"no doubles here", "exited with status 3", "<wrong>", "SIGSEGV", "hung"}));
  EXPECT_EQ(verdict_of("Own.passes"), Verdict::pass);
  EXPECT_EQ(verdict_of("Own.skips"), Verdict::skip);
  EXPECT_EQ(verdict_of("Own.fails"), Verdict::fail);
  EXPECT_EQ(verdict_of("Own.crashes"), Verdict::error);
  EXPECT_EQ(verdict_of("Own.hangs"), Verdict::error);
  EXPECT_EQ(xpath("count(//testcase[starts-with(@name, \"Own.\")])"), "5");
  EXPECT_EQ(read("clgate-results/" + check("Own.fails").files.at(0)), "<wrong>\n");
  wait_until([&] { return processes().empty(); }, "the end of the program that hung");
}

TEST_F(OwnChecks, AFailureCanBeAcceptedAndItsFixIsSeen) {
  add_script("mine", "exit 1");
  add_script("other", "true");
  EXPECT_TRUE(ends(clgate("baseline update --checks mine --filter Own --accept-failures 'bug 7'"), 0));
  EXPECT_TRUE(ends(run_own(), 0, {"1 known failure"}));
  add_script("mine", "exit 2");
  EXPECT_TRUE(ends(run_own(), 1));
  add_script("mine", "true");
  EXPECT_TRUE(ends(run_own(), 1, {"FIXED"}));
}

TEST_F(OwnChecks, AShrunkFailureIsKeptWithACopy) {
  const Setting faulty{"fill-needs-event"};
  EXPECT_TRUE(ends(clgate("run --filter Sequence.MatchesModel/0To63 --timeout 900", faulty), 1, {"reproducer-1.seq"}));
  EXPECT_TRUE(ends(shell("mkdir mine && cp clgate-results/reproducer-1.seq mine/lost-fill.seq && "
                         "cc clgate-results/reproducer-1.c -lOpenCL -o mine/program"),
                   0));
  EXPECT_TRUE(ends(clgate("list --checks mine --filter Own"), 0, {"Own.lost-fill", "Own.program"}));
  EXPECT_TRUE(ends(run_own(), 0, {"2 passed"}));
  EXPECT_TRUE(ends(run_own("", faulty), 1, {"2 failed"}));
  EXPECT_TRUE(ends(shell(check("Own.lost-fill").rerun, faulty), 1, {"1 failed"}));
}

TEST_F(OwnChecks, ASequenceThatAKnownFailureAvoidsIsNotPassedOverInSilence) {
  add_script("passes", "true");
  write("mine/rect.seq",
        "create size=64; create size=64; sub-buffer buffer=1 size=64; copy-rect buffer=2 source=3 size=8 rows=2");
  const Finished run = run_own("");
  EXPECT_TRUE(ends(run, 2, {"a known failure avoids copy-rect+on-sub-buffer; --retry-avoided runs it"}));
  EXPECT_EQ(verdict_of("Own.rect"), Verdict::inconclusive);
  EXPECT_TRUE(ends(run_own(" --retry-avoided"), 1, {"ERROR Own.rect"}));
}

TEST_F(OwnChecks, ASequenceGetsTheWaitsThatAKnownFailureAsksForAsDoOtherChecks) {
  write("mine/free.seq",
        "calls-only; create size=8 kind=coarse-svm; queued-free buffer=1; create size=8 kind=coarse-svm");
  const std::string run = "run --checks mine --filter Own:Profiling.StampsAreOrdered/SvmCoarse_SvmFree";
  const Setting faulty{"free-wedges-allocator"};
  EXPECT_TRUE(ends(clgate(run, faulty), 1, {"2 failed", "clSVMAlloc returned null"}));
  write("baselines/" + kKey + ".json", R"({"format": 2, "key": ")" + kKey + R"(", "known_failures": {
    "Regression.AllocationMeetsFree/*": {"reason": "a race", "signature": "*", "avoid": ["svm-behind-free", "unmap"]}}})");
  EXPECT_TRUE(ends(clgate(run, faulty), 0, {"2 passed"}));
}

TEST_F(OwnChecks, AMistakeInTheFolderStopsTheRunAndIsNamed) {
  EXPECT_TRUE(ends(clgate("run --filter Own"), 2, {"with --checks"}));
  EXPECT_TRUE(ends(run_own(), 2, {"--checks mine: No such file"}));
  write("mine/README", "");
  EXPECT_TRUE(ends(run_own(), 2, {"no program and no .seq file"}));
  write("mine/a.seq", "create size=8\r\nraed buffer=1\r\n");
  EXPECT_TRUE(ends(run_own(), 2, {"mine/a.seq:2: 'raed' is no command"}));
  write("mine/a.seq", "create size=8");
  write("mine/b", "#!/bin/sh\n");
  EXPECT_TRUE(ends(run_own(), 2, {"chmod +x mine/b"}));
  remove(path("mine/b"));
  add_script("a", "true");
  EXPECT_TRUE(ends(run_own(), 2, {"would both be Own.a"}));
}

TEST_F(OwnChecks, AFileThatLooksLikeACheckIsRefusedWithItsRemedy) {
  add_script("passes", "true # unlike a.sh");
  const std::string commands = "create size=8\nread buffer=1 size=8\n";
  const std::vector<std::array<std::string, 3>> files{{"a.sh", "\xef\xbb\xbf#!/bin/sh\n", "byte-order mark"},
                                                      {"a.sh", std::string("\xff\xfe#\0!\0/\0", 8), "save it as UTF-8"},
                                                      {"a.sh", "\n#!/bin/sh\n", "first two characters"},
                                                      {"a.test", "# Copyright\n #!/bin/sh\n", "first two characters"},
                                                      {"a.sh", "#!/bin/sh\r\nexit 1\r\n", "dos2unix"},
                                                      {"a.sh", "echo usage: a.sh\n", "begin it with #!"},
                                                      {"a.PY", "print(1)\n", "begin it with #!"},
                                                      {"a", "exit 1\n", "begin it with #!"},
                                                      {"a.seq.txt", "raed\n", "end in .seq"},
                                                      {"a.txt", commands, "end in .seq"},
                                                      {"more/a.seq", commands, "move it to mine"},
                                                      {"more/a.sh", "#!/bin/sh\n", "move it to mine"}};
  for (const auto& [name, content, remedy] : files) {
    add_executable(name, content);
    EXPECT_TRUE(ends(clgate("list --checks mine"), 2, {"mine/" + name, remedy}));
    remove(path("mine/" + name));
  }
}

TEST_F(OwnChecks, SourcesDataAndHelpersAreNoChecksEvenIfEveryFileIsExecutable) {
  add_script("passes", ". \"$(dirname \"$0\")/common.sh\" && . mine/sourced && mine/tools/helper");
  write("mine/sourced", "#!/bin/sh\n");
  write("mine/unused.sh", "true\n");
  add_script("tools/helper", "true");
  for (const char* name : {"common.sh", "README", "README.md", "Makefile", "LICENSE", "a.c", "data/a.csv",
                           "out/results.json", "out/reproducer-1.seq", ".old/a.seq"})
    add_executable(name, "true\n");
  add_executable("a.rs", "#![allow(unused)]\n");
  add_executable("libmine.so.1", "\177ELF");
  add_executable("a.seq.bak", "create size=8\n");
  EXPECT_TRUE(ends(run_own(""), 0, {"1 passed"}));
}

TEST_F(OwnChecks, AWordInAMessageMakesNoFileAHelper) {
  add_script("passes", "echo all tests passed, copy ok");
  write("mine/copy", "#!/bin/sh\nexit 1\n");
  EXPECT_TRUE(ends(run_own(), 2, {"mine/copy is not executable"}));
  remove(path("mine/copy"));
  add_script("tests/bad", "exit 1");
  EXPECT_TRUE(ends(run_own(), 2, {"mine/tests/bad is in a subfolder"}));
}

TEST_F(OwnChecks, AProgramThatCannotStartIsNeverGreen) {
  add_executable("no-interpreter", "#!/no/such/shell\n");
  add_executable("other-machine", "\177ELF" + std::string(100, '\1'));
  add_script("no-command", "no-such-command");
  write("lost.c", "void lost(void) {}");
  write("main.c", "void lost(void); int main(void) { lost(); }");
  EXPECT_TRUE(
      ends(shell("cc -shared lost.c -o liblost.so && cc main.c -L. -llost -o mine/no-library && rm liblost.so"), 0));
  EXPECT_TRUE(
      ends(run_own(), 2, {"interpreter or loader is missing", "another machine", "no-such-command", "liblost.so"}));
  for (const char* id : {"Own.no-interpreter", "Own.other-machine", "Own.no-command", "Own.no-library"})
    EXPECT_TRUE(check(id).observation.detail.starts_with("the program cannot start: ")) << id;
  EXPECT_TRUE(ends(run_own(" --against libpocl.so.2"), 2));
  clgate("baseline update --checks mine --filter Own --accept-failures 'bug 7'");
  EXPECT_TRUE(ends(run_own(), 2));
}

TEST_F(OwnChecks, ASequenceThatComparesNoByteIsNoPassUnlessItSaysSo) {
  const std::string undefined = "create size=64; create size=64; fill buffer=1 size=64; ";
  write("baselines/" + kKey + ".json", R"({"format": 2, "key": ")" + kKey + R"("})");
  write("mine/no-read.seq", undefined);
  write("mine/wrong-buffer.seq", undefined + "read buffer=2 size=64");
  write("mine/padding.seq", undefined + "read-rect buffer=2 size=8 rows=2 other-row-pitch=16");
  write("mine/says-so.seq", "calls-only\n" + undefined);
  EXPECT_TRUE(ends(run_own(" --strict"), 2, {"compares no byte", "calls-only"}));
  for (const char* id : {"Own.no-read", "Own.wrong-buffer", "Own.padding"})
    EXPECT_EQ(verdict_of(id), Verdict::inconclusive) << id;
  EXPECT_EQ(verdict_of("Own.says-so"), Verdict::pass);

  write("mine/fails.seq", "create size=8 kind=coarse-svm; queued-free buffer=1; create size=8 kind=coarse-svm");
  run_own("", {"free-wedges-allocator"});
  EXPECT_EQ(verdict_of("Own.fails"), Verdict::fail);
}

}  // namespace
}  // namespace clgate::test
