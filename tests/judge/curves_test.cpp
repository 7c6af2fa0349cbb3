// Verdicts on curves: what fails, and the story that is told.

#include <gmock/gmock.h>

#include "judge/judged_card.hpp"

namespace clgate::judge {
namespace {

using model::DeviceResult;
using model::DeviceType;
using model::ExitStatus;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

using Curves = JudgedCard;

TEST_F(Curves, AnUnchangedCardPassesInOneProcess) {
  DeviceResult result = card({.processes = 1});
  EXPECT_THAT(judge_of(baseline, result).judge(result, {}), IsEmpty());
  EXPECT_EQ(strict_tally(result).status(), ExitStatus::passed);
  EXPECT_THAT(result.curves, SizeIs(5));
}

TEST_F(Curves, ExactlyTheSlowedSizesFail) {
  for (const char* slowed : {"Readback.*MiB*", "Upload.*Pinned*MiB*", "*_16MiB*:*_64MiB*", "Upload.*MiB_NonBlocking",
                             "Readback.Holds/Pageable_4MiB"}) {
    EXPECT_EQ(failed_in(run({slowed, 0.85})), matching(slowed)) << slowed;
    EXPECT_THAT(failed_in(run({slowed, 0.92})), IsEmpty()) << slowed;
  }
}

TEST_F(Curves, ACurveShowsALossThatEachOfItsSizesWouldHide) {
  baseline = learn({card({.type = DeviceType::cpu})}).baseline;
  for (auto& [id, rate] : host().rates) rate.spread = rate.ratio_spread = 0.1;
  const Behaviour slow{.slowed = "Readback.*", .speed = 0.83, .type = DeviceType::cpu};
  EXPECT_EQ(failed_in(run(slow)), matching("Readback.*MiB*"));
  DeviceResult alone = card(slow);
  std::erase_if(alone.checks, [](const auto& check) { return check.info.id != "Readback.Holds/Pageable_4MiB"; });
  EXPECT_THAT(failed_in(judged(baseline, alone)), IsEmpty());
}

TEST_F(Curves, ASizeIsBoundByItsOwnTolerance) {
  host().rates.at("Upload.Holds/Pinned_64MiB").tolerance_percent = 4;
  host().rates.at("Readback.Holds/Pinned_4MiB").tolerance_percent = 30;
  EXPECT_THAT(failed_in(run({"Upload.*", 0.92})), ElementsAre("Upload.Holds/Pinned_64MiB"));
  EXPECT_THAT(failed_in(run({"Readback.*", 0.8})),
              AllOf(SizeIs(15), testing::Not(Contains("Readback.Holds/Pinned_4MiB"))));
}

TEST_F(Curves, OverheadHasAToleranceOfItsOwn) {
  const Behaviour drifted{"*Pinned_1KiB:*Pinned_16KiB", 0.55};
  EXPECT_THAT(failed_in(run(drifted, {.tolerance_percent = 3})), IsEmpty());
  EXPECT_EQ(failed_in(run(drifted, {.overhead_tolerance_percent = 20})), matching(drifted.slowed));
  EXPECT_THAT(failed_in(run({"*KiB*", 0.2}, {.tolerance_percent = 90})), IsEmpty());
  baseline.overhead_tolerance_percent = 20;
  EXPECT_EQ(status(drifted), ExitStatus::failed);
}

TEST_F(Curves, AStrictRunNeedsAVerdictOnAnyCurveThatLooksMuchSlower) {
  DeviceResult result = run({});
  result.curves.push_back({"Map", model::Curve{model::Operation::map}, model::Verdict::inconclusive});
  EXPECT_EQ(strict_tally(result).status(), ExitStatus::passed);
  result.curves.back().slowdown = 0.4;
  EXPECT_EQ(strict_tally(result).status(), ExitStatus::could_not_run);
}

TEST_F(Curves, RatesThatCouldNotBeMeasuredAreNoPass) {
  const auto status_without = [&](const char* filter) {
    DeviceResult result = card();
    for (model::CheckResult& check : result.checks) {
      if (model::matches_filter(filter, check.info.id)) check.observation = {.outcome = model::Outcome::inconclusive};
    }
    return strict_tally(judged(baseline, result)).status();
  };
  EXPECT_EQ(status_without("*_64MiB*"), ExitStatus::passed);
  EXPECT_EQ(status_without("Readback.*MiB*"), ExitStatus::could_not_run);
}

TEST_F(Curves, ALittleLearnedDriftHidesLittle) {
  baseline = learn({card({.type = DeviceType::cpu})}).baseline;
  const auto detectable_with = [&](double drift) {
    for (auto& [id, rate] : host().rates) {
      rate.spread = rate.ratio_spread = 0.08;
      rate.drift = drift;
    }
    return run({.type = DeviceType::cpu}, {.tolerance_percent = 1}).curves.front().detectable;
  };
  EXPECT_NEAR(detectable_with(0.025), detectable_with(0), 0.005);
  EXPECT_GT(detectable_with(0.08), detectable_with(0) + 0.05);
}

TEST_F(Curves, ANoisyCurveIsNotBlamedWithASteadyOne) {
  for (const std::string& id : matching("*Pageable*"))
    host().rates.at(id).spread = host().rates.at(id).ratio_spread = 0.4;
  DeviceResult result = card({"Readback.*Pinned*MiB*", 0.85});
  for (model::CheckResult& check : result.checks) {
    if (model::matches_filter("Readback.*Pageable*MiB*", check.info.id))
      std::ranges::fill(check.observation.measurement->samples, sample_of(check, {"*", 0.915}));
  }
  EXPECT_EQ(failed_in(judged(baseline, result)), matching("Readback.*Pinned*MiB*"));
}

TEST_F(Curves, OneCauseGetsOneStory) {
  const DeviceResult result = run({"Readback.*Pinned*", 0.84});
  ASSERT_THAT(result.stories, SizeIs(1));
  const model::Story& story = result.stories[0];
  EXPECT_EQ(story.subject, "Readback, pinned memory");
  EXPECT_EQ(story.headline, "16% slower at every size from 1 MiB (tolerance 10%)");
  EXPECT_THAT(story.lines, ElementsAre(HasSubstr("GB/s, was "),
                                       "Within tolerance: Readback, pageable memory; Upload; Overhead of short "
                                       "commands; the host's own copy."));
  EXPECT_THAT(story.checks, testing::UnorderedElementsAreArray(failed_in(result)));
}

TEST_F(Curves, AStorySaysWhereTheLossStartsAndItsRerunSelectsThat) {
  const DeviceResult result = run({"Upload.*_16MiB_NonBlocking:Upload.*_64MiB_NonBlocking", 0.8});
  ASSERT_THAT(result.stories, SizeIs(1));
  EXPECT_EQ(result.stories[0].subject, "Upload, pinned and pageable memory, non-blocking");
  EXPECT_EQ(result.stories[0].headline, "20% slower from 16 MiB up (tolerance 10%)");
  EXPECT_THAT(result.stories[0].rerun, AllOf(HasSubstr("Pinned_16MiB_"), testing::Not(HasSubstr("Readback"))));
}

TEST_F(Curves, ShortCommandsNeverHeadTheStoryOfABandwidth) {
  const DeviceResult result = run({"Readback.*", 0.3});
  ASSERT_THAT(result.stories, SizeIs(1));
  EXPECT_EQ(result.stories[0].subject, "Readback, pinned and pageable memory");
  EXPECT_THAT(result.stories[0].checks, Contains("Readback.Holds/Pinned_1KiB"));
}

TEST_F(Curves, ALongRunHasItsOwnStoryUnlessItsUsualCommandIsAsSlow) {
  const auto with_long_run = [](const Behaviour& behaviour) {
    DeviceResult result = card(behaviour);
    model::CheckResult& check = result.checks.emplace_back(
        shape_of({model::Operation::read, model::HostSide::pinned}, 4 * samples::kMiB, true, DeviceType::gpu));
    check.info.id += "_Sustained";
    model::Measurement& measurement = check.observation.measurement.value();
    measurement.curve.aspect = model::Aspect::throughput;
    measurement.samples.resize(behaviour.processes, sample_of(check, behaviour));
    return result;
  };
  baseline = learn({with_long_run({})}).baseline;

  EXPECT_THAT(judged(baseline, with_long_run({"Readback.*Pinned*MiB*", 0.6})).stories, SizeIs(1));
  const DeviceResult result = judged(baseline, with_long_run({"Readback.*Pageable*MiB*:*Sustained", 0.6}));
  ASSERT_THAT(result.stories, SizeIs(2));
  EXPECT_EQ(result.stories[0].subject, "Sustained readback, pinned memory");
}

TEST_F(Curves, AFixedCostIsToldAsOverheadThoughItSlowsBandwidthsToo) {
  const DeviceResult result = run({.slowed = "*", .added_us = 200});
  ASSERT_THAT(result.stories, SizeIs(1));
  EXPECT_THAT(result.stories[0].subject, testing::StartsWith("Overhead of short commands"));
  EXPECT_THAT(result.stories[0].headline, testing::StartsWith("200 us longer"));
  EXPECT_THAT(result.stories[0].checks, Contains("Upload.Holds/Pinned_4MiB"));
}

}  // namespace
}  // namespace clgate::judge
