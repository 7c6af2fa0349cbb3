#include "judge/health.hpp"

#include <gmock/gmock.h>

#include "judge/cards.hpp"
#include "judge/kernel_lines.hpp"
#include "judge/latches.hpp"

namespace clgate::judge {
namespace {

using model::CardState;
using model::Health;
using model::Remedy;

model::CardHealth after(const std::optional<CardState>& last, const CardState& now, double seconds_later = 300,
                        model::Link link = {5, 16}) {
  model::CardHealth card{.device = {.link = link}, .state = last};
  for (const model::HealthFinding& note : take_state(card, now, {.seconds = seconds_later})) card.add(note);
  return card;
}

model::CardHealth after_growth(const char* counter, std::uint64_t from, std::uint64_t to, double seconds_later = 300,
                               model::Link link = {5, 16}) {
  return after(CardState{{{counter, from}}}, {{{counter, to}}}, seconds_later, link);
}

TEST(HealthOfCounters, IsJudgedByWhatGrew) {
  for (const char* counter :
       {"ecc_uncorrected", "ecc_uncorrected in gfx", "aer_fatal in 0000:00:01.0", "aer_nonfatal"}) {
    EXPECT_EQ(after_growth(counter, 5, 5).health(), Health::healthy) << counter;
    EXPECT_EQ(after_growth(counter, 5, 6).health(), Health::sick) << counter;
    EXPECT_EQ(after_growth(counter, 5, 0).health(), Health::healthy) << counter;
    EXPECT_EQ(after_growth(counter, 5, 1).health(), counter[0] == 'e' ? Health::sick : Health::healthy) << counter;
    EXPECT_EQ(after(std::nullopt, {{{counter, 5}}}).health(), Health::healthy) << counter;
  }
}

TEST(HealthOfCounters, CorrectedErrorsCountOnlyInAStorm) {
  for (const char* counter : {"ecc_corrected", "pcie_replays", "aer_correctable"}) {
    EXPECT_EQ(after_growth(counter, 0, 999, 1).health(), Health::healthy) << counter;
    EXPECT_EQ(after_growth(counter, 0, 50000).health(), Health::sick) << counter;
    EXPECT_EQ(after_growth(counter, 0, 50000, 86400).health(), Health::healthy) << counter;
  }
}

TEST(HealthOfCounters, ReplaysAreHeldAgainstTheBudgetOfTheirLink) {
  const auto note = [](std::uint64_t replays, model::Link link) {
    return after_growth("pcie_replays", 0, replays, 60, link).findings.at(0).text;
  };
  EXPECT_EQ(note(31, {5, 16}), "pcie_replays grew by 31 to 31");
  EXPECT_THAT(note(32, {5, 16}), testing::HasSubstr("over the 31 a minute"));
  EXPECT_THAT(note(9, {3, 16}), testing::HasSubstr("over the 8 a minute"));
}

TEST(HealthOfCounters, SomeStatesAreSickWithNoEarlierCount) {
  const auto remedy = [](const CardState& state) { return worst_of(after(std::nullopt, state).findings).remedy; };
  EXPECT_EQ(remedy({{{"remap_pending", 1}}}), Remedy::reset);
  EXPECT_EQ(remedy({{{"remap_failed", 1}, {"remap_pending", 1}}}), Remedy::replace);
  EXPECT_EQ(remedy({{{"sram_worn_out", 1}}}), Remedy::replace);
  EXPECT_EQ(remedy({{{"pages_retired", 62}}}), Remedy::none);
  EXPECT_EQ(remedy({{{"pages_retired", 63}}}), Remedy::replace);
  EXPECT_EQ(remedy({.fault = model::DriverFault::underpowered}), Remedy::replace);
  EXPECT_EQ(remedy({.fault = model::DriverFault::no_answer}), Remedy::none);
  EXPECT_EQ(remedy({.recovery = 4}), Remedy::reset);
  EXPECT_EQ(remedy({.recovery = 3}), Remedy::none);
}

TEST(KernelLines, CallForWhatTheVendorsSay) {
  const std::string xid = "NVRM: Xid (PCI:0000:17:00): ";
  const std::string amd = "amdgpu 0000:17:00.0: amdgpu: ";
  for (const auto& [text, remedy] : std::vector<std::pair<std::string, Remedy>>{
           {xid + "79, pid='<unknown>', name=<unknown>, GPU has fallen off the bus.", Remedy::reboot},
           {"NVRM: Xid (0000:17:00): 48, An uncorrectable double bit error", Remedy::reset},
           {"NVRM: Xid (PCI:0000:17:00 GPU-I:05): 95, pid=7, Uncontained: LTC TAG", Remedy::reset},
           {xid + "94, pid=7, Contained: CE User Channel", Remedy::none},
           {xid + "31, pid=7, name=): 79, MMU Fault", Remedy::none},
           {xid + "480, unknown", Remedy::none},
           {xid + "149, pid=7, name=job, NETIR_LINK_EVT  Fatal   XC0 i0 Link 08", Remedy::reset},
           {xid + "145, pid=7, name=a Fatal job, RLW_SRC_TRACK Nonfatal XC0 i0 Link 00", Remedy::none},
           {xid + "154, GPU recovery action changed from 0x0 (None) to 0x4 (Drain and Reset)", Remedy::reset},
           {xid + "154, GPU recovery action changed from 0x1 (GPU Reset Required) to 0x2 (Node Reboot Required)",
            Remedy::reboot},
           {xid + "154, GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)", Remedy::none},
           {"NVRM: GPU 0000:17:00.0: GPU has fallen off the bus.", Remedy::reboot},
           {"nvidia-nvswitch3: SXid (PCI:0000:17:00.0): 48, Non-fatal", Remedy::none},
           {amd + "GPU reset end with ret = -62", Remedy::reboot},
           {amd + "GPU reset(2) failed", Remedy::reboot},
           {amd + "GPU reset(2) succeeded!", Remedy::none},
           {amd + "uncorrectable hardware error(ERREVENT_ATHUB_INTERRUPT) detected!", Remedy::reset},
           {amd + "Saved bad pages 256 reaches threshold value 256", Remedy::replace},
           {"amdgpu 0000:17:00.0: [drm] device wedged, but recovered through reset", Remedy::none},
           {"xe 0000:17:00.0: [drm] *ERROR* CRITICAL: Xe has declared device 0000:17:00.0 as wedged.", Remedy::reset},
           {"nvme 0000:17:00.0: device lost from bus", Remedy::none}}) {
    const LoggedError error = error_in({.text = text}).value_or(LoggedError{"0000:17:00.0"});
    EXPECT_EQ(error.finding.remedy, remedy) << text;
    EXPECT_EQ(error.address, "0000:17:00.0") << text;
  }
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
  EXPECT_EQ(health_at({.speed = 0.05, .processes = 1}), Health::sick);
  EXPECT_EQ(health_at({.busy = 0.2}), Health::cannot_tell);
  EXPECT_EQ(health_at({.speed = 0.5, .host_speed = 0.3}), Health::sick);
  EXPECT_EQ(health_at({.speed = 0.5}, {}, true), Health::cannot_tell);
}

TEST_F(HealthOfRates, WithoutABaselineGoByTheOtherCardsAndTheLink) {
  recorded.reset();
  EXPECT_EQ(health_at({.speed = 0.5}), Health::healthy);
  EXPECT_EQ(health_at({.speed = 0.5}, {45, 46}), Health::sick);
  EXPECT_EQ(health_at({.speed = 0.3}), Health::sick);
  // The others sit in wider slots.
  EXPECT_EQ(health_at({}, {100, 101}), Health::healthy);
}

}  // namespace
}  // namespace clgate::judge
