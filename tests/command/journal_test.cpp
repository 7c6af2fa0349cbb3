// Runs that die in the middle.

#include "model/journal.hpp"

#include <csignal>

#include "command/fixture.hpp"
#include "judge/interruption.hpp"

namespace clgate::test {
namespace {

class Journals : public CommandTest {
 protected:
  /// The first check passes, and the run dies in the second.
  void die_in_second_check(int signal = SIGKILL, const Setting& setting = {"hang:min=2K"}) {
    Started run = start("run --timeout 300" + checks_, setting);
    run.wait_for_fault("hang");
    wait_until([&] { return read(journal_).find("\"running\":\"" + kLarge) != std::string::npos; }, "the journal");
    run.signal(signal);
    run.wait();
  }

  const std::string last_ = "Visibility.MapEventShowsKernelWrites/Default_Whole_251B";
  const std::string checks_ = kBoth + ":" + last_;
  const std::string journal_ = "clgate-results/journal.jsonl";
};

TEST_F(Journals, AKilledRunNamesWhatRanAndKeepsWhatFinished) {
  die_in_second_check();
  EXPECT_TRUE(ends(clgate("report clgate-results --out read"), 1,
                   {"ERROR " + kLarge, " --resume --out clgate-results\n", "1 passed"}));
  EXPECT_EQ(check(kSmall, "read").judgement.verdict, Verdict::pass);
}

TEST_F(Journals, AreReadWhereverTheyAreCut) {
  die_in_second_check();
  const std::string whole = read(journal_);
  std::size_t most_checks = 0;
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    const model::HostRun run =
        judge::interrupted_run(model::parse_journal(whole.substr(0, size) + std::string(size % 2, '\0')));
    ASSERT_EQ(judge::Tally({{run}}).status(), model::ExitStatus::failed) << size;
    const std::size_t checks = run.devices.empty() ? 0 : run.devices[0].checks.size();
    ASSERT_GE(checks, std::exchange(most_checks, checks)) << size;
  }
  EXPECT_EQ(most_checks, 2U);
  for (const std::size_t size : {std::size_t{0}, std::size_t{10}, whole.size() - 5}) {
    write(journal_, whole.substr(0, size));
    for (const std::string& input : {journal_, std::string("clgate-results")})
      EXPECT_TRUE(ends(clgate("report --out read " + input), 1, {"Run.Finished"}));
  }
}

TEST_F(Journals, ResumeGoesOnAfterTheCulpritAndRunsNothingTwice) {
  die_in_second_check();
  EXPECT_TRUE(ends(clgate("run --resume" + kBoth), 2, {"is of another run", last_}));
  EXPECT_TRUE(ends(clgate("run --resume" + checks_, {"stale-map"}), 1,
                   {"1 passed, 1 failed, 1 error", "FAIL " + last_, "ERROR " + kLarge}));
  EXPECT_FALSE(exists(path(journal_)));
  EXPECT_TRUE(ends(clgate("run --resume" + checks_), 0, {"3 passed"}));
}

TEST_F(Journals, ACardThatIsGoneAfterwardsFailsAndKeepsItsCulprit) {
  die_in_second_check(SIGKILL, {"hang:min=2K", {{"POCL_DEVICES", "pthread pthread"}}});
  EXPECT_TRUE(ends(clgate("run --resume" + checks_), 1, {"FAIL Run.Resume", "has vanished", "ERROR " + kLarge}));
}

TEST_F(Journals, ACulpritIsNotOfferedForAcceptanceAndOnceAcceptedIsNotRun) {
  die_in_second_check();
  EXPECT_THAT(clgate("run --resume" + checks_, {"hang:min=1G"}).out,
              testing::AllOf(HasSubstr("ERROR " + kLarge), Not(HasSubstr("--accept-failures"))));
  ASSERT_TRUE(ends(clgate("baseline update --from clgate-results --accept-failures 'locks the machine up'"), 0));
  EXPECT_TRUE(ends(clgate("run" + checks_, {"stale-map:min=2K"}), 0));
  EXPECT_TRUE(check(kLarge).observation.not_run);
}

TEST_F(Journals, AStoppedRunHasNoCulprit) {
  die_in_second_check(SIGTERM);
  EXPECT_TRUE(ends(clgate("run --resume" + checks_, {"hang:min=1G"}), 0, {"3 passed"}));
}

TEST_F(Journals, AfterARestartTheRestOfTheGroupRunsOneCheckAWorker) {
  die_in_second_check();
  ASSERT_TRUE(ends(shell("sed -i -e 's/\"boot\":\"/&earlier/' -e '/\"running\"\\|\"finished\"/d' " + journal_), 0));
  Started again = start("run --resume --timeout 300" + checks_, {"hang:min=2K"});
  again.wait_for_fault("hang");
  EXPECT_THAT(read(journal_), HasSubstr("\"checks\":[\"" + kLarge + "\"]"));
}

TEST_F(Journals, OfAnotherBuildOrOtherVariablesAreRefusedAndKept) {
  const std::map<std::string, std::string> built{{"CLGATE_ICD", "driver" + kLibrary}};
  build_driver("driver", "first");
  die_in_second_check(SIGTERM, {"hang:min=2K", built});
  const std::string journal = read(journal_);
  const auto resume = [&](const char* options) {
    return clgate("run --resume" + checks_ + options, {"hang:min=1G", built});
  };

  EXPECT_TRUE(ends(resume(" --env POCL_MAX_PTHREAD_COUNT=1"), 2, {"setting of its variables"}));
  build_driver("driver", "second");
  EXPECT_TRUE(ends(resume(""), 2, {"another card, build of the driver"}));
  EXPECT_EQ(read(journal_), journal);
  build_driver("driver", "first");
  EXPECT_TRUE(ends(resume(""), 0, {"3 passed"}));
}

TEST_F(Journals, OfOwnChecksThatWereEditedSinceAreRefused) {
  const Setting setting{"hang:min=2K", {{"CLGATE_CHECKS", "mine"}}};
  write("mine/a.seq", "calls-only\ncreate size=8\n");
  die_in_second_check(SIGTERM, setting);
  write("mine/a.seq", "calls-only\ncreate size=9\n");
  EXPECT_TRUE(ends(clgate("run --resume" + checks_, setting), 2, {"the files in --checks have changed"}));
}

TEST_F(Journals, ThatRanOutOfRoomSaySoAndBlameNoCheck) {
  if (shell("mkdir disk && unshare -rm mount -t tmpfs none disk").status != 0)
    GTEST_SKIP() << "no small disk can be mounted";
  write("job", "clgate run --filter Flags --no-timing --no-strict --resume --out disk/out\n");
  const auto after_full_disk = [&](const std::string& script) {
    return shell(
        "unshare -rm sh -c 'mount -t tmpfs -o size=56k none disk; sh job; echo first $?; "
        "mount -o remount,size=8m disk; " +
        script + "'");
  };
  EXPECT_TRUE(ends(after_full_disk("sh job"), 0, {"first 2", "the journal stopped early: No space left on device"}));
  const Finished report = after_full_disk("clgate report disk/out --out read");
  EXPECT_TRUE(ends(report, 1, {"Run.Finished"}));
  EXPECT_THAT(report.out, Not(HasSubstr("ERROR Flags")));
}

TEST_F(Journals, AFullKernelCacheBlamesNoCheck) {
  if (shell("mkdir disk && unshare -rm mount -t tmpfs none disk").status != 0)
    GTEST_SKIP() << "no small disk can be mounted";
  EXPECT_TRUE(ends(shell("unshare -rm sh -c 'mount -t tmpfs -o size=4k none disk; POCL_CACHE_DIR=$PWD/disk clgate run" +
                         kOnlySmall + "'"),
                   2, {"/disk is full"}));
  // This file system reports no free space, and takes any file.
  EXPECT_TRUE(ends(
      shell("unshare -rm sh -c 'mount -t ramfs none disk; TMPDIR=$PWD/disk clgate run" + kOnlySmall + "'", {"crash"}),
      1));
}

TEST_F(Journals, ARunWithoutResumeStartsAnew) {
  die_in_second_check();
  EXPECT_TRUE(ends(clgate("run" + checks_), 0, {"3 passed"}));
}

}  // namespace
}  // namespace clgate::test
