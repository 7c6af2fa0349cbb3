// Rates that were measured on two drivers in turn, on a host whose speed wanders.

#include <gmock/gmock.h>

#include <random>

#include "judge/cards.hpp"

namespace clgate::judge {
namespace {

/// Both sides of a pair meet the same host, which may be up to a third slower; each figure has 2% of noise on top.
model::DeviceResult judged_in_pairs(double speed_of_reads, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> host(0.67, 1);
  std::lognormal_distribution<double> noise(0, 0.02);
  model::DeviceResult result = card({.processes = 0});
  for (int pair = 0; pair < 12; ++pair) {
    const double moment = host(random);
    for (model::CheckResult& check : result.checks) {
      const auto sample = [&](double speed) {
        return sample_of(check, {.slowed = "*", .speed = speed * noise(random), .busy = moment});
      };
      model::Measurement& measurement = check.observation.measurement.value();
      measurement.against.push_back(sample(1));
      measurement.samples.push_back(sample(check.info.id.starts_with("Readback") ? speed_of_reads : 1));
    }
  }
  return judged(learn({card()}).baseline, result, {.tolerance_percent = 5});
}

TEST(Pairs, AHostThatSlowsBothSidesHidesNothingAndBlamesNothing) {
  for (unsigned seed = 0; seed < 5; ++seed) {
    EXPECT_EQ(strict_tally(judged_in_pairs(1, seed)).status(), model::ExitStatus::passed) << seed;
    const std::vector<std::string> failed = failed_in(judged_in_pairs(0.92, seed));
    EXPECT_THAT(failed, testing::IsSupersetOf(matching("Readback.*/Pinned_*MiB*"))) << seed;
    EXPECT_THAT(failed, testing::Each(testing::StartsWith("Readback"))) << seed;
  }
}

TEST(Pairs, AWitnessThatOnlyTheNewDriverSlowsExcusesNothing) {
  model::DeviceResult result = card({.busy = 0.7, .type = model::DeviceType::cpu});
  const model::DeviceResult old = card({.type = model::DeviceType::cpu});
  for (std::size_t index = 0; index < old.checks.size(); ++index)
    pair_with(result.checks[index].observation.measurement.value(), old.checks[index].observation.measurement.value());
  EXPECT_EQ(failed_in(judged(learn({old}).baseline, result)), matching("*MiB*"));
}

TEST(Pairs, AreNoPartOfABaseline) {
  const baseline::Baseline old = learn({card()}).baseline;
  model::DeviceResult paired = card({"*", 1.3});
  for (model::CheckResult& check : paired.checks) {
    model::Measurement& measurement = check.observation.measurement.value();
    measurement.against = measurement.samples;
  }
  EXPECT_EQ(learn({paired}, old).baseline, learn({card({"*", 1.3})}, old).baseline);
}

}  // namespace
}  // namespace clgate::judge
