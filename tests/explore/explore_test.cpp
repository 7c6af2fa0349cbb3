// The Sequence suite and `clgate explore`, through the real command, on PoCL with the fault layer.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <regex>

#include "support/command.hpp"

namespace clgate::test {
namespace {

using model::Verdict;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kFirstCase = "Sequence.MatchesModel/0To63";
constexpr const char* kRunFirstCase = "run --filter Sequence.MatchesModel/0To63";

/// Gives shrinking all the time that it needs on a loaded machine.
constexpr const char* kPatient = " --timeout 900";

int commands_in(const model::CheckResult& check) {
  std::smatch match;
  const bool found = std::regex_search(check.judgement.message, match, std::regex("shrunk to ([0-9]+) command"));
  return found ? std::stoi(match[1]) : throw std::runtime_error("not shrunk: " + check.judgement.message);
}

std::vector<model::CheckResult> red_checks(const model::DeviceResult& device) {
  std::vector<model::CheckResult> red = device.checks;
  std::erase_if(red, [](const model::CheckResult& check) { return !is_red(check.judgement.verdict); });
  return red;
}

class Sequences : public testing::Test {
 protected:
  /// Runs the first case with the fault, and builds its reproducer as a.out, which must pass on the sound driver.
  model::CheckResult reproduce(const std::string& fault, const std::string& options = kPatient,
                               const std::string& id = kFirstCase) {
    const Finished run = box_.clgate("run --filter " + id + options, {fault});
    EXPECT_EQ(run.status, 1) << run;
    model::CheckResult check = box_.check(id);
    EXPECT_THAT(run.out, HasSubstr("reproducer: " + check.reproducer));
    const Finished sound = box_.shell("cc clgate-results/" + check.reproducer + " -lOpenCL && ./a.out");
    EXPECT_EQ(sound.status, 0) << sound;
    return check;
  }

  Sandbox box_;
};

TEST_F(Sequences, PassOnASoundDriverAndLeaveNoFact) {
  const Finished run = box_.clgate(kRunFirstCase);

  ASSERT_EQ(run.status, 0) << run;
  const model::CheckResult check = box_.check(kFirstCase);
  EXPECT_THAT(check.judgement.message, HasSubstr("in 64 sequences of seed 1"));
  EXPECT_THAT(check.observation.facts, testing::IsEmpty());
}

TEST_F(Sequences, LeaveOutWhatADeviationNamesAndSaySo) {
  const std::string version = "driver-version:text=3.1";

  const Finished run = box_.clgate(kRunFirstCase, {version});

  ASSERT_EQ(run.status, 0) << run;
  EXPECT_THAT(box_.check(kFirstCase).judgement.message, HasSubstr("copy-rect+on-sub-buffer"));
}

class SequencesOfObjects : public Sequences, public testing::WithParamInterface<std::pair<const char*, const char*>> {};

TEST_P(SequencesOfObjects, ShrinkToAReproducerThatShowsTheFault) {
  const auto [fault, feature] = GetParam();
  if (feature == std::string("on-usm") && !box_.use_new_pocl()) GTEST_SKIP() << "it needs PoCL 7.1";

  const model::CheckResult check = reproduce(fault, kPatient, "Sequence.MatchesModelOnAllObjects/0To63");

  EXPECT_LE(commands_in(check), 6) << check.judgement.message;
  EXPECT_THAT(check.observation.shrunk.value().avoid, HasSubstr(feature));
  EXPECT_EQ(box_.shell("./a.out", {fault}).status, 1);
}

INSTANTIATE_TEST_SUITE_P(Explore, SequencesOfObjects,
                         testing::Values(std::pair("image-fill-origin-ignored", "fill-image"),
                                         std::pair("svm-fill-lost", "on-svm"), std::pair("svm-refused", "on-svm"),
                                         std::pair("usm-fill-lost", "on-usm")));

TEST_F(Sequences, ShrinkAMismatch) {
  const model::CheckResult check = reproduce("fill-needs-event");

  EXPECT_EQ(check.judgement.verdict, Verdict::fail);
  EXPECT_LE(commands_in(check), 6);
  EXPECT_THAT(check.judgement.message, HasSubstr(". fill "));
  EXPECT_THAT(box_.read("clgate-results/report.html"), HasSubstr("href=\"./" + check.reproducer));
  const Finished faulty = box_.shell("./a.out", {"fill-needs-event"});
  EXPECT_EQ(faulty.status, 1) << faulty;
  EXPECT_THAT(faulty.out, testing::ContainsRegex("expected( 0x..)+, actual( 0x..)+"));
}

TEST_F(Sequences, ShrinkACrash) {
  const std::string fault = "crash:call=clEnqueueCopyBuffer";

  const model::CheckResult check = reproduce(fault);

  EXPECT_EQ(check.judgement.verdict, Verdict::error);
  EXPECT_LE(commands_in(check), 6);
  EXPECT_EQ(box_.shell("./a.out", {fault}).status, 128 + SIGSEGV);
}

TEST_F(Sequences, ShrinkAHang) {
  const std::string fault = "migrate-to-host-hangs";

  const model::CheckResult check = reproduce(fault, " --timeout 10");

  EXPECT_EQ(check.observation.signature, "hang in clEnqueueMigrateMemObjects");
  EXPECT_LT(commands_in(check), 30) << "a sequence starts with at least 36, and here shrinking has little time";
  // The reproducer's own alarm takes long, so it is rung early.
  EXPECT_EQ(box_.shell("timeout --preserve-status -s ALRM 5 ./a.out", {fault}).status, 128 + SIGALRM);
}

TEST_F(Sequences, SayWhenAFailureDoesNotRepeatAlone) {
  const Finished run = box_.clgate(kRunFirstCase, {"crash:call=clEnqueueCopyBuffer,nth=40"});

  EXPECT_EQ(run.status, 1) << run;
  EXPECT_THAT(box_.check(kFirstCase).judgement.message, HasSubstr("not shrunk: alone in a fresh process"));
}

TEST_F(Sequences, ShrinkOneFaultOnceForAllItsCases) {
  const Finished run = box_.clgate(std::string("run --filter Sequence.MatchesModel") + kPatient, {"fill-needs-event"});

  const auto red = red_checks(box_.device());
  ASSERT_GT(red.size(), 1U) << run;
  EXPECT_THAT(red, testing::Each(testing::Field(&model::CheckResult::reproducer, "reproducer-1.c")));
}

TEST_F(Sequences, ExplorePassesOnASoundDriver) {
  const Finished run = box_.clgate("explore --minutes 0.1 --seed 5");

  ASSERT_EQ(run.status, 0) << run;
  EXPECT_THAT(run.err, HasSubstr("0 distinct failures"));
  EXPECT_THAT(box_.check("Sequence.MatchesModel").judgement.message, HasSubstr("of seeds 5 to"));
}

TEST_F(Sequences, ExploreReportsAFailureOnceWithARerunLineThatWorks) {
  const Setting fault{"fill-needs-event"};

  const Finished run = box_.clgate(std::string("explore --minutes 0.1 --seed 5") + kPatient, fault);

  EXPECT_EQ(run.status, 1) << run;
  const auto red = red_checks(box_.device());
  ASSERT_EQ(red.size(), 1U) << run;
  EXPECT_TRUE(exists(box_.path("clgate-results") / red.front().reproducer));
  EXPECT_THAT(red.front().rerun, HasSubstr("--seed 5"));
  EXPECT_EQ(box_.shell(red.front().rerun, fault).status, 1);
  EXPECT_EQ(box_.shell(red.front().rerun).status, 0);
}

TEST_F(Sequences, ExploreStopsOnASignalAndSaysSo) {
  Started search = box_.start("explore --minutes 10");
  search.wait_for_err("driver ");

  search.signal(SIGINT);

  EXPECT_EQ(search.wait().status, 1);
  EXPECT_THAT(box_.read("clgate-results/results.json"), HasSubstr("stopped by SIGINT"));
  EXPECT_THAT(box_.processes(), testing::IsEmpty());
}

TEST_F(Sequences, ExploreRefusesBadInput) {
  for (const char* arguments : {"--minutes 0", "--minutes soon", "--seed -1", "--device no-such-card"}) {
    const Finished run = box_.clgate(std::string("explore ") + arguments);

    EXPECT_EQ(run.status, 2) << run;
    EXPECT_THAT(run.err, Not(testing::IsEmpty()));
  }
}

}  // namespace
}  // namespace clgate::test
