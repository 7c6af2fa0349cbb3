// Verdicts on curves: what fails, what the host's own copy excuses, and the story that is told.

#include <gmock/gmock.h>

#include "judge/cards.hpp"

namespace clgate::judge {
namespace {

using baseline::Baseline;
using model::DeviceResult;
using model::DeviceType;
using model::ExitStatus;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class Curves : public testing::Test {
 protected:
  DeviceResult run(const Behaviour& behaviour, const model::Judging& judging = {}) const {
    return judged(baseline, card(behaviour), judging);
  }
  ExitStatus status(const Behaviour& behaviour, const model::Judging& judging = {}) const {
    return strict_tally(run(behaviour, judging)).status();
  }
  baseline::HostClass& host() { return baseline.hosts.at("acme-16"); }

  Baseline baseline = learn({card()}).baseline;
};

TEST_F(Curves, AnUnchangedCardPassesInOneProcess) {
  DeviceResult result = card({.processes = 1});
  EXPECT_THAT(Judge(baseline, {}, "acme-16", {}).judge(result, {}), IsEmpty());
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

TEST_F(Curves, TheWitnessExcusesACpuDeviceAsFarAsItMovedAndNoFurther) {
  baseline = learn({card({.type = DeviceType::cpu})}).baseline;
  EXPECT_EQ(status({.slowed = "*", .speed = 0.7, .host_speed = 0.7, .type = DeviceType::cpu}), ExitStatus::passed);
  EXPECT_EQ(status({.slowed = "*", .speed = 0.55, .host_speed = 0.7, .type = DeviceType::cpu}), ExitStatus::failed);
}

TEST_F(Curves, AnExcuseIsNoPass) {
  const model::Tally tally = strict_tally(run({.slowed = "*", .speed = 0.75, .host_speed = 0.6}));
  EXPECT_EQ(tally.status(), ExitStatus::could_not_run);
  ASSERT_THAT(tally.doubts(), SizeIs(1));
  EXPECT_THAT(tally.doubts()[0].text, AllOf(testing::StartsWith("too noisy: "), HasSubstr("own copy is 40% slower"),
                                            HasSubstr("on a quiet host")));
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

TEST_F(Curves, ASlowHostCostsMoreProcessesBeforeItCostsTheVerdict) {
  DeviceResult result = card({.slowed = "*", .speed = 0.75, .host_speed = 0.6, .processes = 4});
  EXPECT_THAT(Judge(baseline, {}, "acme-16", {}).judge(result, {}), Contains("Readback.Holds/Pinned_64MiB"));
  EXPECT_EQ(strict_tally(judged(baseline, followed_by(result, {.processes = 3}))).status(), ExitStatus::passed);
}

TEST_F(Curves, TheJitterOfTheWitnessExcusesNoPinnedRate) {
  const Behaviour slow{.slowed = "Readback.*Pinned*MiB*", .speed = 0.94, .host_speed = 0.92};
  EXPECT_THAT(failed_in(run(slow, {.tolerance_percent = 3})), IsEmpty());
  for (const std::string& id : matching("*Pinned*")) host().rates.at(id).ratio_spread = 0.06;
  EXPECT_EQ(failed_in(run(slow, {.tolerance_percent = 3})), matching(slow.slowed));
}

TEST_F(Curves, ACalmWitnessExcusesLessOfAStagedReadThanOfACopyWithinSharedMemory) {
  for (auto& [id, rate] : host().rates) rate.spread = rate.ratio_spread = 0.05;
  const Behaviour slow{.slowed = "Readback.*Pageable*MiB*", .speed = 0.84, .host_speed = 0.9};
  EXPECT_EQ(failed_in(run(slow)), matching(slow.slowed));

  DeviceResult integrated = card(slow);
  integrated.device.unified_memory = true;
  EXPECT_THAT(failed_in(judged(baseline, integrated)), IsEmpty());
}

TEST_F(Curves, AStagedReadThatFollowsAHostAtTheEdgeOfCalmIsNeverRed) {
  for (int percent = 75; percent <= 86; ++percent) {
    const double speed = percent / 100.0;
    const Behaviour follows{.slowed = "Readback.*Pageable*", .speed = speed, .host_speed = speed};
    EXPECT_THAT(failed_in(run(follows, {.tolerance_percent = 5})), IsEmpty()) << percent;
  }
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

TEST_F(Curves, ABaselineOfRelease1IsNamedUntilAnUpdateRenewsIt) {
  for (const std::string& id : matching("*Pinned*")) host().rates.at(id).host_copy.reset();
  EXPECT_THAT(run({}).changes, ElementsAre(HasSubstr("1.0.0 measured the baseline's rates")));
  baseline = learn({card()}, baseline).baseline;
  EXPECT_THAT(run({}).changes, IsEmpty());
}

TEST_F(Curves, ARateWithNoWitnessBorrowsThatOfItsSize) {
  baseline = learn({card({.type = DeviceType::cpu})}).baseline;
  for (const std::string& id : matching("*Pinned*")) host().rates.at(id).host_copy.reset();
  const Behaviour slow{.slowed = "*_4MiB*", .speed = 0.6, .type = DeviceType::cpu};
  EXPECT_EQ(failed_in(run(slow)), matching(slow.slowed));

  DeviceResult crowded = card(slow);
  Behaviour slow_host = slow;
  slow_host.host_speed = slow.speed;
  for (model::CheckResult& check : crowded.checks) {
    if (model::matches_filter(slow.slowed, check.info.id))
      std::ranges::fill(check.observation.measurement->samples, sample_of(check, slow_host));
  }
  EXPECT_EQ(strict_tally(judged(baseline, crowded)).status(), ExitStatus::passed);
}

TEST_F(Curves, ASlowModeOfSomeProcessesIsNoLossOfAGpusPageableRates) {
  const DeviceResult mixed =
      followed_by(card({.processes = 4}), {.slowed = "*Pageable*", .speed = 0.7, .processes = 5});
  EXPECT_EQ(strict_tally(judged(baseline, mixed)).status(), ExitStatus::passed);

  const char* id = "Readback.Holds/Pageable_64MiB";
  const baseline::StoredRate learned = learn({mixed}).baseline.hosts.at("acme-16").rates.at(id);
  EXPECT_EQ(learned.value, host().rates.at(id).value);
  EXPECT_EQ(learned.processes, 9);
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

TEST_F(Curves, TheWitnessNeverExcusesALinkThatTrainedDown) {
  DeviceResult result = card({.slowed = "*", .speed = 0.6, .host_speed = 0.6});
  EXPECT_THAT(failed_in(judged(baseline, result)), IsEmpty());
  result.device.link = model::Link{4, 16};
  EXPECT_EQ(failed_in(judged(baseline, result)), matching("*MiB*"));
}

TEST_F(Curves, ARateWithNoStoredWitnessBorrowsOne) {
  for (const std::string& id : matching("*Pinned*")) host().rates.at(id).host_copy.reset();
  EXPECT_EQ(status({.slowed = "*", .speed = 0.75, .host_speed = 0.6}), ExitStatus::could_not_run);
  EXPECT_EQ(failed_in(run({"*Pinned*", 0.75})), matching("*Pinned*MiB*"));
}

TEST_F(Curves, AWitnessOfAnotherKindExcusesNothingUntilAnUpdateStoresIt) {
  const auto mimicked = [](const Behaviour& behaviour) {
    DeviceResult result = card(behaviour);
    for (model::CheckResult& check : result.checks) check.observation.measurement.value().host_mimics = true;
    return result;
  };
  const Behaviour slow{.slowed = "Readback.*MiB*", .speed = 0.7, .host_speed = 0.5};
  EXPECT_EQ(strict_tally(judged(baseline, mimicked({.host_speed = 0.5}))).status(), ExitStatus::passed);
  EXPECT_EQ(failed_in(judged(baseline, mimicked(slow))), matching(slow.slowed));

  const char* id = "Readback.Holds/Pageable_64MiB";
  EXPECT_FALSE(learn({card(), mimicked({})}).baseline.hosts.at("acme-16").rates.at(id).host_copy);
  baseline = learn({mimicked({.host_speed = 0.5})}, baseline).baseline;
  EXPECT_TRUE(host().rates.at(id).host_mimics);
  EXPECT_EQ(host().rates.at(id).host_copy, 6);
  baseline = learn({card({.host_speed = 0.5})}, baseline).baseline;
  EXPECT_TRUE(host().rates.at(id).host_mimics) << "older results must not bring the plain witness back";
}

TEST_F(Curves, APlainWitnessIsAskedForUntilOneHostOfTheClassHasAnother) {
  const char* id = "Readback.Holds/Pageable_64MiB";
  const auto asked_for = [&] { return Judge(baseline, {}, "acme-16", {}).plain_witnesses(); };
  host().other_hosts.push_back(host());
  EXPECT_THAT(asked_for(), Contains(id));
  host().other_hosts.front().rates.at(id).host_mimics = true;
  EXPECT_THAT(asked_for(), testing::Not(Contains(id)));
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

TEST_F(Curves, AFixedCostIsToldAsOverheadThoughItSlowsBandwidthsToo) {
  const DeviceResult result = run({.slowed = "*", .added_us = 200});
  ASSERT_THAT(result.stories, SizeIs(1));
  EXPECT_THAT(result.stories[0].subject, testing::StartsWith("Overhead of short commands"));
  EXPECT_THAT(result.stories[0].headline, testing::StartsWith("200 us longer"));
  EXPECT_THAT(result.stories[0].checks, Contains("Upload.Holds/Pinned_4MiB"));
}

}  // namespace
}  // namespace clgate::judge
