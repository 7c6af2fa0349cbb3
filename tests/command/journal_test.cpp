// Runs that die in the middle.

#include "model/journal.hpp"

#include <csignal>

#include "command/fixture.hpp"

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
        interrupted_run(model::parse_journal(whole.substr(0, size) + std::string(size % 2, '\0')));
    ASSERT_EQ(model::Tally({{run}}).status(), model::ExitStatus::failed) << size;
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
  EXPECT_THAT(clgate("run --resume" + checks_).out, Not(HasSubstr("--accept-failures")));
  ASSERT_TRUE(ends(clgate("baseline update --from clgate-results --accept-failures 'locks the machine up'"), 0));
  EXPECT_TRUE(ends(clgate("run" + checks_, {"stale-map:min=2K"}), 0));
  EXPECT_TRUE(check(kLarge).observation.not_run);
}

TEST_F(Journals, AStoppedRunHasNoCulprit) {
  die_in_second_check(SIGTERM);
  EXPECT_TRUE(ends(clgate("run --resume" + checks_), 0, {"3 passed"}));
}

TEST_F(Journals, AfterARestartTheRestOfTheGroupRunsOneCheckAWorker) {
  die_in_second_check();
  ASSERT_TRUE(ends(shell("sed -i -e 's/\"boot\":\"/&earlier/' -e '/\"running\"\\|\"finished\"/d' " + journal_), 0));
  Started again = start("run --resume --timeout 300" + checks_, {"hang:min=2K"});
  again.wait_for_fault("hang");
  EXPECT_THAT(read(journal_), HasSubstr("\"checks\":[\"" + kLarge + "\"]"));
}

TEST_F(Journals, ARunWithoutResumeStartsAnew) {
  die_in_second_check();
  EXPECT_TRUE(ends(clgate("run" + checks_), 0, {"3 passed"}));
}

}  // namespace
}  // namespace clgate::test
