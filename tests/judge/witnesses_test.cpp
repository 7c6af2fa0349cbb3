// What each witness explains, and what holds where there is none.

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

using Witnessed = JudgedCard;

TEST_F(Witnessed, ABusyHostIsGreenAndHidesNoLoss) {
  EXPECT_EQ(status({.busy = 0.7}), ExitStatus::passed);
  const char* pinned = "Readback.*Pinned*MiB*";
  EXPECT_EQ(failed_in(run({.slowed = pinned, .speed = 0.85, .busy = 0.7})), matching(pinned));
  for (const char* slowed : {"Readback.*Pageable*MiB*", "Upload.*Pinned*MiB*"})
    EXPECT_NE(status({.slowed = slowed, .speed = 0.85, .busy = 0.7}), ExitStatus::passed) << slowed;
  const char* staged = "Upload.*Pageable*MiB*";
  EXPECT_EQ(failed_in(run({.slowed = staged, .speed = 0.8, .busy = 0.7})), matching(staged));
}

TEST_F(Witnessed, TheHostsCopyExplainsNothingOfAPinnedRead) {
  const char* pinned = "Readback.*Pinned*MiB*";
  EXPECT_EQ(failed_in(run({.slowed = pinned, .speed = 0.85, .host_speed = 0.6})), matching(pinned));
}

TEST_F(Witnessed, AStagedReadOrAPinnedUploadThatFallsWithTheCopyAloneIsInDoubt) {
  for (const char* slowed : {"Readback.*Pageable*MiB*", "Upload.*Pinned*MiB*"}) {
    EXPECT_EQ(status({.slowed = slowed, .speed = 0.85, .host_speed = 0.7}), ExitStatus::could_not_run) << slowed;
    EXPECT_EQ(failed_in(run({.slowed = slowed, .speed = 0.5, .host_speed = 0.7})), matching(slowed));
    EXPECT_EQ(failed_in(run({slowed, 0.85})), matching(slowed));
  }
}

TEST_F(Witnessed, AKernelThatSlowsWithTheTransfersShowsASlowerLink) {
  const DeviceResult result = run({.slowed = "*Pinned*MiB*", .speed = 0.8, .kernel_speed = 0.8});
  EXPECT_EQ(failed_in(result), matching("*Pinned*MiB*"));
  EXPECT_THAT(result.stories.at(0).lines, Contains(HasSubstr("The link itself has become slower")));
  EXPECT_THAT(run({"*Pinned*MiB*", 0.8}).stories.at(0).lines, testing::Not(Contains(HasSubstr("The link itself"))));
}

TEST_F(Witnessed, TheKernelExplainsUpToHalfOfTheFallOfTheHostsCopy) {
  const auto own_loss_at = [&](double host_speed) {
    const DeviceResult result = run({.slowed = "*", .speed = 0.7, .host_speed = host_speed, .kernel_speed = 0.7});
    return result.curves.at(0).slowdown;
  };
  EXPECT_NEAR(own_loss_at(1), 0.3, 0.005);
  EXPECT_NEAR(own_loss_at(0.64), 1 - 0.7 / 0.8, 0.005);
  EXPECT_NEAR(own_loss_at(0.4), 0, 0.005);
}

TEST_F(Witnessed, ABusyHostNeverMakesASlowerLinkGreen) {
  for (int percent = 30; percent <= 100; percent += 5) {
    const Behaviour slow{.slowed = "*Pinned*MiB*", .speed = 0.8, .host_speed = percent / 100.0, .kernel_speed = 0.8};
    DeviceResult result = card(slow);
    std::erase_if(result.checks, [&](const auto& check) { return !model::matches_filter(slow.slowed, check.info.id); });
    EXPECT_NE(strict_tally(judged(baseline, result)).status(), ExitStatus::passed) << percent;
  }
}

TEST_F(Witnessed, AFasterKernelAccusesNobody) { EXPECT_EQ(status({.kernel_speed = 1.5}), ExitStatus::passed); }

TEST_F(Witnessed, ARatioThatFallsAloneIsNeitherRedNorGreen) {
  baseline = learn({card({.type = DeviceType::cpu})}).baseline;
  EXPECT_EQ(status({.host_speed = 1.2, .type = DeviceType::cpu}), ExitStatus::could_not_run);
  EXPECT_EQ(status({.slowed = "*", .speed = 0.9, .host_speed = 1.1, .type = DeviceType::cpu}), ExitStatus::failed);
}

TEST_F(Witnessed, ACpuDeviceIsExcusedAsFarAsTheCopyMovedAndNoFurther) {
  baseline = learn({card({.type = DeviceType::cpu})}).baseline;
  EXPECT_EQ(status({.busy = 0.7, .type = DeviceType::cpu}), ExitStatus::passed);
  EXPECT_EQ(status({.slowed = "*", .speed = 0.8, .busy = 0.7, .type = DeviceType::cpu}), ExitStatus::failed);
}

TEST_F(Witnessed, TheMarginGrowsWithTheDisturbance) {
  const auto status_at = [&](double busy) {
    return status({.slowed = "Upload.*Pageable*", .speed = 0.87, .busy = busy});
  };
  EXPECT_EQ(status_at(1), ExitStatus::failed);
  EXPECT_EQ(status_at(0.5), ExitStatus::could_not_run);
}

TEST_F(Witnessed, ACopyExplainsLittleOfACommandThatTakesFarLonger) {
  const Behaviour paced{.slowed = "*", .speed = 0.02, .type = DeviceType::cpu};
  baseline = learn({card(paced)}).baseline;
  EXPECT_EQ(status({.slowed = "*", .speed = 0.015, .host_speed = 0.5, .type = DeviceType::cpu}), ExitStatus::failed);
}

TEST_F(Witnessed, NothingExcusesALinkThatTrainedDown) {
  DeviceResult result = card({.busy = 0.6});
  EXPECT_THAT(failed_in(judged(baseline, result)), IsEmpty());
  result.device.link = model::Link{4, 16};
  EXPECT_THAT(failed_in(judged(baseline, result)), testing::IsSupersetOf(matching("*Pinned_16MiB*:*Pinned_64MiB*")));
}

TEST_F(Witnessed, TheHostsCopyExplainsNothingOfAMapEither) {
  const auto maps = [](const Behaviour& behaviour) {
    DeviceResult result = card(behaviour);
    for (model::CheckResult& check : result.checks) {
      model::Curve& curve = check.observation.measurement.value().curve;
      if (curve.operation == model::Operation::read) curve.operation = model::Operation::map;
    }
    return result;
  };
  const char* pinned = "Readback.*Pinned*MiB*";
  baseline = learn({maps({})}).baseline;
  EXPECT_EQ(failed_in(judged(baseline, maps({.slowed = pinned, .speed = 0.85, .host_speed = 0.6}))), matching(pinned));
}

TEST_F(Witnessed, ACpusOwnLoopIsNotBlamedWhileTheImitationOfAKernelShowsANeighbour) {
  for (const auto operation : {model::Operation::read, model::Operation::fill}) {
    const auto beside_kernel = [&](double speed, double speed_of_imitation) {
      DeviceResult result = card({.slowed = "Readback.*", .speed = speed, .type = DeviceType::cpu});
      for (model::CheckResult& check : result.checks) {
        model::Measurement& measurement = check.observation.measurement.value();
        if (check.info.id.starts_with("Readback")) measurement.curve.operation = operation;
        if (check.info.id != "Upload.Holds/Pinned_4MiB") continue;
        measurement.host_mimics = true;
        std::ranges::fill(measurement.samples, sample_of(check, {.busy = speed_of_imitation}));
      }
      return result;
    };
    baseline = learn({beside_kernel(1, 1)}).baseline;
    EXPECT_EQ(failed_in(judged(baseline, beside_kernel(0.7, 0.4))).empty(), operation == model::Operation::fill);
  }
}

TEST_F(Witnessed, AKernelIsNotBlamedWhileTheImitationOfAnotherShowsANeighbour) {
  const auto kernels = [](double speed_of_first, double speed_of_second) {
    DeviceResult result = card({.slowed = "Readback.*", .speed = speed_of_first, .type = DeviceType::cpu});
    for (model::CheckResult& check : result.checks) {
      model::Measurement& measurement = check.observation.measurement.value();
      measurement.host_mimics = true;
      if (check.info.id == "Upload.Holds/Pinned_4MiB")
        std::ranges::fill(measurement.samples, sample_of(check, {.busy = speed_of_second}));
    }
    return result;
  };
  baseline = learn({kernels(1, 1)}).baseline;
  EXPECT_EQ(failed_in(judged(baseline, kernels(0.7, 1))), matching("Readback.*MiB*"));
  EXPECT_THAT(failed_in(judged(baseline, kernels(0.7, 0.4))), IsEmpty());
}

class Unwitnessed : public JudgedCard {
 protected:
  Unwitnessed() { baseline = without_link_witnesses(baseline); }
};

TEST_F(Unwitnessed, TheRawRateIsJudged) {
  EXPECT_EQ(status({}), ExitStatus::passed);
  EXPECT_EQ(status({.host_speed = 0.6}), ExitStatus::passed);
  EXPECT_EQ(failed_in(run({"*Pinned*", 0.85})), matching("*Pinned*MiB*"));
}

TEST_F(Unwitnessed, ALossIsInconclusiveIfTheHostsCopyFellToo) {
  const Tally tally = strict_tally(run({.busy = 0.6}));
  EXPECT_EQ(tally.status(), ExitStatus::could_not_run);
  ASSERT_THAT(tally.doubts(), testing::SizeIs(1));
  EXPECT_THAT(words_of(tally.doubts()[0]), AllOf(testing::StartsWith("too noisy: "),
                                                 HasSubstr("own copy is 40% slower"), HasSubstr("on a quiet host")));
}

TEST_F(Unwitnessed, ASlowHostCostsMoreProcessesBeforeItCostsTheVerdict) {
  DeviceResult result = card({.busy = 0.6, .processes = 4});
  EXPECT_THAT(judge_of(baseline, result).judge(result, {}), Contains("Readback.Holds/Pinned_64MiB"));
  EXPECT_EQ(strict_tally(judged(baseline, followed_by(result, {.processes = 5}))).status(), ExitStatus::passed);
}

TEST_F(Unwitnessed, ARateWithNoCopyBorrowsThatOfItsSize) {
  for (const std::string& id : matching("*Pinned*")) host().rates.at(id).host_copy.reset();
  const Behaviour slow{.slowed = "*Pinned_4MiB*", .speed = 0.6};
  EXPECT_EQ(failed_in(run(slow)), matching(slow.slowed));

  DeviceResult crowded = card(slow);
  for (model::CheckResult& check : crowded.checks) {
    if (model::matches_filter("*Pageable_4MiB*", check.info.id))
      std::ranges::fill(check.observation.measurement->samples, sample_of(check, {.host_speed = 0.6}));
  }
  EXPECT_EQ(strict_tally(judged(baseline, crowded)).status(), ExitStatus::could_not_run);
}

TEST_F(Unwitnessed, TheBaselineIsNamedUntilOneUpdateRenewsIt) {
  EXPECT_THAT(run({}).changes, ElementsAre(HasSubstr("lacks today's witness for 24 rates")));
  baseline = learn({card()}, baseline).baseline;
  EXPECT_THAT(run({}).changes, IsEmpty());
  EXPECT_EQ(status({.busy = 0.7}), ExitStatus::passed);
}

TEST_F(Witnessed, AWitnessOfAnotherKindExplainsNothingUntilAnUpdateStoresIt) {
  baseline = learn({card({.type = DeviceType::cpu})}).baseline;
  const auto mimicked = [](Behaviour behaviour) {
    behaviour.type = DeviceType::cpu;
    DeviceResult result = card(behaviour);
    for (model::CheckResult& check : result.checks) check.observation.measurement.value().host_mimics = true;
    return result;
  };
  const Behaviour slow{.slowed = "Readback.*MiB*", .speed = 0.7, .host_speed = 0.5};
  EXPECT_EQ(strict_tally(judged(baseline, mimicked({.host_speed = 0.5}))).status(), ExitStatus::passed);
  EXPECT_EQ(failed_in(judged(baseline, mimicked(slow))), matching(slow.slowed));

  const char* id = "Readback.Holds/Pageable_64MiB";
  baseline = learn({mimicked({.host_speed = 0.5})}, baseline).baseline;
  EXPECT_TRUE(host().rates.at(id).host_mimics);
  EXPECT_EQ(host().rates.at(id).host_copy, 6);
  baseline = learn({card({.host_speed = 0.5, .type = DeviceType::cpu})}, baseline).baseline;
  EXPECT_TRUE(host().rates.at(id).host_mimics) << "older results must not bring the plain witness back";
}

}  // namespace
}  // namespace clgate::judge
