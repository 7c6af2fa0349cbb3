#include <gmock/gmock.h>

#include "runner/device_run.hpp"

namespace clgate::runner {
namespace {

using model::Observation;
using model::Outcome;
using testing::ElementsAre;

Observation merged(Observation into, const Observation& more) {
  merge(into, more);
  return into;
}

Observation rate(double value) { return {.measurement = model::Measurement{.bytes = 1024, .samples = {{value}}}}; }
Observation trait(const char* value) { return {.trait = model::Trait{.value = value, .evidence = "NVML"}}; }

const Observation kSuspect{.outcome = Outcome::violated, .signature = "impossible", .suspect = true};
const Observation kCrash{.outcome = Outcome::broken, .signature = "SIGSEGV in clFinish"};

TEST(Merge, PoolsSamplesAndNoticesDisagreement) {
  const Observation both = merged(rate(1), rate(2));
  EXPECT_EQ(both.processes, 2);
  EXPECT_THAT(both.measurement.value().samples, ElementsAre(model::Sample{1}, model::Sample{2}));
  EXPECT_TRUE(merged(trait("lazy"), trait("lazy")).trait.value().unanimous);
  EXPECT_FALSE(merged(trait("lazy"), trait("eager")).trait.value().unanimous);
}

TEST(Merge, FailureInAnyProcessStands) {
  EXPECT_EQ(merged(rate(1), kCrash), kCrash);
  EXPECT_EQ(merged(kSuspect, kCrash), kCrash);
}

TEST(Merge, SuspectCountsOnlyIfRepeated) {
  EXPECT_EQ(merged(kSuspect, kSuspect).processes, 2);
  EXPECT_EQ(merged(kSuspect, {}).outcome, Outcome::completed);
}

TEST(Merge, InconclusiveProcessConfirmsNothing) {
  EXPECT_EQ(merged(kSuspect, {.outcome = Outcome::inconclusive}), kSuspect);
  EXPECT_EQ(merged(trait("eager"), {.outcome = Outcome::inconclusive}), trait("eager"));
}

}  // namespace
}  // namespace clgate::runner
