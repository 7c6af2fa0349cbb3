#include "judge/health.hpp"

#include <gmock/gmock.h>

#include "judge/cards.hpp"

namespace clgate::judge {
namespace {

using model::CardState;
using model::Health;

Health health_after(const CardState* last, const CardState& now, double seconds_ago = 300) {
  return model::CardHealth{.findings = judge_state(now, last, seconds_ago)}.health();
}

Health after_growth(const char* counter, std::uint64_t from, std::uint64_t to, double seconds_ago = 300) {
  const CardState last{{{counter, from}}};
  return health_after(&last, {{{counter, to}}}, seconds_ago);
}

TEST(HealthOfCounters, IsJudgedByWhatGrew) {
  for (const char* counter : {"ecc_uncorrected", "rows_remapped_uncorrectable", "aer_fatal", "aer_nonfatal"}) {
    EXPECT_EQ(after_growth(counter, 5, 5), Health::healthy) << counter;
    EXPECT_EQ(after_growth(counter, 5, 6), Health::sick) << counter;
    EXPECT_EQ(after_growth(counter, 5, 0), Health::healthy) << counter;
    EXPECT_EQ(after_growth(counter, 5, 1), Health::sick) << counter;
    EXPECT_EQ(health_after(nullptr, {{{counter, 5}}}), Health::healthy) << counter;
  }
}

TEST(HealthOfCounters, CorrectedErrorsCountOnlyInAStorm) {
  for (const char* counter : {"ecc_corrected", "pcie_replays", "aer_correctable"}) {
    EXPECT_EQ(after_growth(counter, 0, 99, 1), Health::healthy) << counter;
    EXPECT_EQ(after_growth(counter, 0, 500), Health::sick) << counter;
    EXPECT_EQ(after_growth(counter, 0, 500, 86400), Health::healthy) << counter;
  }
}

TEST(HealthOfCounters, SomeStatesAreSickWithNoEarlierCount) {
  EXPECT_EQ(health_after(nullptr, {{{"remap_pending", 1}}}), Health::sick);
  EXPECT_EQ(health_after(nullptr, {{{"remap_failed", 1}}}), Health::sick);
  EXPECT_EQ(health_after(nullptr, {.throttling = "power brake", .is_slowed_by_hardware = true}), Health::sick);
  EXPECT_EQ(health_after(nullptr, {.throttling = "power cap", .users = "1 process"}), Health::busy);
  EXPECT_EQ(health_after(nullptr, {.counts = {{"remap_failed", 1}}, .users = "1 process"}), Health::sick);
}

TEST(HealthOfCounters, OnlyANewXidOfTheHardwareIsSick) {
  const auto with_xid = [](int xid) {
    return CardState{.log = {{{1, fmt::format("NVRM: Xid (PCI:0000:17:00): {}, pid=7", xid)}}}};
  };
  const CardState clean{.log = std::vector<model::KernelLine>()};
  const CardState fallen = with_xid(79);
  EXPECT_EQ(health_after(&clean, fallen), Health::sick);
  EXPECT_EQ(health_after(&fallen, fallen), Health::healthy);
  EXPECT_EQ(health_after(&clean, with_xid(31)), Health::healthy);
}

class HealthOfRates : public testing::Test {
 protected:
  Health health_at(Behaviour behaviour, std::vector<double> others = {}, bool is_node_in_use = false) const {
    const std::string id = "Readback.Holds/Pinned_16MiB";
    behaviour.slowed = id;
    const model::DeviceResult result = judge::card(behaviour);
    const model::CheckResult& check =
        *std::ranges::find(result.checks, id, [](const auto& one) { return one.info.id; });
    const Reference reference = reference_from(recorded, {}, result);
    const PinnedRate rate{
        id, check.observation.measurement.value(), result.device, reference, std::move(others), is_node_in_use};
    return judge_rate(rate).value_or(model::HealthFinding()).health;
  }

  std::optional<baseline::Baseline> recorded = learn({judge::card()}).baseline;
};

TEST_F(HealthOfRates, HalfTheBaselineIsSickUnlessSomethingElseMayBeTheCause) {
  EXPECT_EQ(health_at({.speed = 0.8}), Health::healthy);
  EXPECT_EQ(health_at({.speed = 0.5}), Health::sick);
  EXPECT_EQ(health_at({.speed = 0.5, .uuid = "another"}), Health::sick);
  EXPECT_EQ(health_at({.speed = 0.62, .uuid = "another"}), Health::healthy);
  EXPECT_EQ(health_at({.speed = 0.5, .processes = 1}), Health::cannot_tell);
  EXPECT_EQ(health_at({.busy = 0.2}), Health::cannot_tell);
  EXPECT_EQ(health_at({.speed = 0.5, .host_speed = 0.3}), Health::sick);
  EXPECT_EQ(health_at({.speed = 0.5}, {}, true), Health::cannot_tell);
}

TEST_F(HealthOfRates, WithoutABaselineGoByTheOtherCardsAndTheLink) {
  recorded.reset();
  EXPECT_EQ(health_at({.speed = 0.5}), Health::healthy);
  EXPECT_EQ(health_at({.speed = 0.5}, {45, 46}), Health::sick);
  EXPECT_EQ(health_at({.speed = 0.3}), Health::sick);
}

}  // namespace
}  // namespace clgate::judge
