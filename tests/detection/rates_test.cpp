// Slow rates through the real command. The layer paces every transfer, so the host's noise hardly shows.

#include <gmock/gmock.h>

#include "support/command.hpp"

namespace clgate::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;

class AlonePacedRates : public testing::Test {
 protected:
  void record(const std::string& filter, const std::string& pace) {
    filter_ = " --filter '" + filter + "'";
    pace_ = pace;
    const Finished update = sandbox.clgate("baseline update" + filter_, {pace_});
    ASSERT_EQ(update.status, 0) << update;
  }

  Finished run(const std::string& fault, const std::string& options = "") {
    return sandbox.clgate("run --strict " + options + filter_, {fault.empty() ? pace_ : pace_ + "+" + fault});
  }

  std::vector<std::string> failed() const {
    std::vector<std::string> ids;
    for (const model::CheckResult& check : sandbox.device().checks) {
      if (is_red(check.judgement.verdict)) ids.push_back(check.info.id);
    }
    return ids;
  }

  Sandbox sandbox;

 private:
  std::string filter_;
  std::string pace_;
};

TEST_F(AlonePacedRates, ReadsAQuarterSlowerFailWithBothFigures) {
  record("Readback.RateHolds/Pinned_1MiB", "pace:rate=0.1");
  const Finished green = run("", "--out green");
  EXPECT_EQ(green.status, 0) << green;

  const Finished red = run("slow-read:percent=25");

  EXPECT_EQ(red.status, 1) << red;
  EXPECT_THAT(red.out, HasSubstr("FAIL Readback.RateHolds/Pinned_1MiB on "));
  EXPECT_THAT(
      red.out,
      ContainsRegex(
          "GB/s, baseline [0-9.]+ GB/s: [0-9]+% slower \\(tolerance 10%\\), confirmed in [3-8] fresh processes"));
  EXPECT_EQ(run("slow-read:percent=25", "--tolerance 50% --out tolerant").status, 0);
  EXPECT_EQ(sandbox.clgate("compare green/results.json clgate-results/results.json").status, 1);
  EXPECT_EQ(sandbox.clgate("compare clgate-results/results.json green/results.json").status, 0);
}

TEST_F(AlonePacedRates, ACliffAtMiddleSizesFailsThereAndIsNamed) {
  record("Readback.*/Pageable_256KiB:Readback.*/Pageable_[14]MiB", "pace:rate=0.2");

  const Finished red = run("slow-read:percent=90,min=512K,max=2M");

  EXPECT_THAT(failed(), ElementsAre("Readback.RateHolds/Pageable_1MiB")) << red;
  EXPECT_THAT(red.out, HasSubstr("a new cliff in read, pageable: falls above 256 KiB"));
}

TEST_F(AlonePacedRates, SlowUnalignedReadsFailAlone) {
  record("Readback.*/Pageable_1MiB:*/Unaligned_1MiB", "pace:rate=0.2");
  const Finished red = run("slow-unaligned-read");
  EXPECT_THAT(failed(), ElementsAre("Readback.RateHolds/Unaligned_1MiB")) << red;
}

TEST_F(AlonePacedRates, ASlowCurveIsOneStoryAndItsRerunIsRedToo) {
  record("*.RateHolds/P*_[14]MiB", "pace:rate=0.1");

  const Finished red = run("slow-pinned-read:percent=50");

  EXPECT_THAT(failed(), ElementsAre("Readback.RateHolds/Pinned_1MiB", "Readback.RateHolds/Pinned_4MiB")) << red;
  EXPECT_THAT(red.out, ContainsRegex(
                           "changed 0\n\nFAIL Readback, pinned memory on .*: [0-9]+% slower at every size from 1 MiB"));
  EXPECT_THAT(red.out, ContainsRegex("Within tolerance: .*Upload"));
  ASSERT_EQ(sandbox.device().stories.size(), 1U);
  EXPECT_EQ(sandbox.shell(sandbox.device().stories[0].rerun, {"pace:rate=0.1+slow-pinned-read:percent=50"}).status, 1);
}

// Later processes take large rates by size, and so go back and forth between the suites.
TEST_F(AlonePacedRates, EachSampleIsOfItsOwnCheck) {
  const Finished finished = sandbox.clgate("run --filter '*.RateHolds/Pinned_16MiB:*.RateHolds/Pinned_32MiB'",
                                           {"pace:rate=2+slow-write:percent=90"});
  ASSERT_THAT(sandbox.device().checks, testing::SizeIs(4)) << finished;
  const model::DeviceResult device = sandbox.device();
  for (const model::CheckResult& check : device.checks) {
    const model::Measurement& measurement = check.observation.measurement.value();
    EXPECT_THAT(measurement.samples, testing::SizeIs(3));
    for (const model::Sample& sample : measurement.samples)
      EXPECT_EQ(sample.value < 0.25, measurement.curve.operation == model::Operation::write) << check.info.id;
  }
}

TEST_F(AlonePacedRates, AnotherCardIsNotBlamedAndCanBeLearned) {
  const std::string other = "fake-gpu:host=2+pace:rate=0.16";
  const std::string command = "run --strict --filter 'Readback.*/Pinned_[14]MiB'";
  record("Readback.*/Pinned_[14]MiB", "fake-gpu+pace:rate=0.2");

  const Finished unknown = sandbox.clgate(command, {other});

  EXPECT_EQ(unknown.status, 2) << unknown;
  EXPECT_THAT(unknown.out, HasSubstr("ANOTHER HOST: "));
  EXPECT_EQ(sandbox.clgate("baseline update --from clgate-results").status, 0);
  EXPECT_EQ(sandbox.clgate(command, {other}).status, 0);
  EXPECT_EQ(sandbox.clgate(command, {"fake-gpu+pace:rate=0.16"}).status, 1);
}

TEST_F(AlonePacedRates, AKernelThatSlowsWithTheReadsIsNoExcuse) {
  record("Readback.RateHolds/Pinned_[14]MiB", "fake-gpu+pace:on=read/kernel,us=2000,rate=1");

  const Finished red = run("slow-read:percent=75+slow-kernel:percent=75");

  EXPECT_EQ(red.status, 1) << red;
  EXPECT_THAT(red.out, HasSubstr("The link itself has become slower"));
}

TEST_F(AlonePacedRates, ADeviceThatKeepsNoBufferOnTheHostIsJudgedWithoutTheKernel) {
  record("Readback.RateHolds/Pinned_1MiB", "fake-gpu+discrete+pace:rate=0.1");

  EXPECT_EQ(run("slow-read:percent=50").status, 1);
  EXPECT_FALSE(sandbox.device().checks.at(0).observation.measurement.value().samples.at(0).link_ratio);
}

TEST_F(AlonePacedRates, EachCostThatAMedianHidesIsNamed) {
  record("Readback.RateHolds/Pinned_4MiB_[SEI]*", "pace:rate=0.2");

  const Finished stalls = run("stall:us=700000");
  EXPECT_THAT(failed(), ElementsAre("Readback.RateHolds/Pinned_4MiB_Sustained")) << stalls;
  EXPECT_THAT(stalls.out, testing::AllOf(HasSubstr("Sustained readback"), HasSubstr("stalls")));
  EXPECT_THAT(run("aging:us=10000").out,
              testing::AllOf(HasSubstr("End of a long readback run"), HasSubstr("with use")));
  EXPECT_THAT(run("polling-thread").out, testing::AllOf(HasSubstr("Idle processor time"), HasSubstr("polls")));
}

TEST_F(AlonePacedRates, TwoHundredMicrosecondsOnEachCallFailALatency) {
  record("Readback.LatencyHolds/Pinned_4KiB", "pace");
  const Finished red = run("call-overhead");
  EXPECT_THAT(failed(), ElementsAre("Readback.LatencyHolds/Pinned_4KiB")) << red;
  EXPECT_THAT(red.out, HasSubstr(" us, baseline "));
}

}  // namespace
}  // namespace clgate::test
