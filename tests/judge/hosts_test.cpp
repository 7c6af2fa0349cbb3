// What a baseline learns of its cards, its hosts and their noise.

#include <gmock/gmock.h>

#include "judge/cards.hpp"

namespace clgate::judge {
namespace {

using baseline::Baseline;
using model::DeviceResult;
using model::ExitStatus;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr const char* kLargeRead = "Readback.Holds/Pinned_64MiB";

/// A healthy host of the same class, with slower memory.
Behaviour slow_host(double speed = 1) {
  return {.slowed = "*", .speed = 0.65 * speed, .host_speed = 0.6, .uuid = "card-2"};
}

ExitStatus status(const Baseline& baseline, const Behaviour& behaviour) {
  return strict_tally(judged(baseline, card(behaviour))).status();
}

const baseline::HostClass& host_of(const Baseline& baseline) { return baseline.hosts.at("acme-16"); }

/// `calm` processes, and then `disturbed` ones in which the whole host ran at half its speed.
DeviceResult disturbed_run(std::size_t calm, std::size_t disturbed) {
  DeviceResult result = card({.processes = calm});
  const DeviceResult slow = card({.busy = 0.5, .processes = disturbed});
  for (std::size_t index = 0; index < slow.checks.size(); ++index)
    pool(*result.checks[index].observation.measurement, *slow.checks[index].observation.measurement);
  return result;
}

TEST(Hosts, AnUnknownCardIsNamedAndIsNeitherRedNorGreen) {
  const Baseline baseline = learn({card()}).baseline;
  for (const Behaviour& other : {slow_host(), Behaviour{.slowed = "*Pinned*", .speed = 0.8, .uuid = "card-2"}}) {
    const DeviceResult result = judged(baseline, card(other));
    const Tally tally = strict_tally(result);
    EXPECT_EQ(tally.status(), ExitStatus::could_not_run);
    ASSERT_THAT(tally.doubts(), SizeIs(1));
    EXPECT_THAT(words_of(tally.doubts()[0]), testing::StartsWith("another host: "));
    EXPECT_THAT(result.changes, ElementsAre(HasSubstr("never saw this card (card-2)")));
  }
}

TEST(Hosts, AnUnknownCardPassesIfItIsAlikeAndFailsOnAHugeLoss) {
  const Baseline baseline = learn({card()}).baseline;
  EXPECT_EQ(status(baseline, {.uuid = "card-2"}), ExitStatus::passed);
  EXPECT_EQ(status(baseline, {.slowed = "Readback.*", .speed = 0.4, .uuid = "card-2"}), ExitStatus::failed);
}

TEST(Hosts, UnlikeHostsGetARecordingEachAndAreJudgedByTheirOwn) {
  const Baseline at_once = learn({card(), card(slow_host()), card({.uuid = "card-3"})}).baseline;
  const Baseline in_turn = learn({card(slow_host())}, learn({card(), card({.uuid = "card-3"})}).baseline).baseline;
  for (const Baseline& baseline : {at_once, in_turn}) {
    EXPECT_THAT(host_of(baseline).cards, ElementsAre("card-1", "card-3"));
    ASSERT_THAT(host_of(baseline).other_hosts, SizeIs(1));
    EXPECT_EQ(status(baseline, {}), ExitStatus::passed);
    EXPECT_EQ(status(baseline, slow_host()), ExitStatus::passed);
    EXPECT_EQ(status(baseline, slow_host(0.85)), ExitStatus::failed);

    Behaviour newcomer = slow_host();
    newcomer.uuid = "card-4";
    EXPECT_EQ(status(baseline, newcomer), ExitStatus::passed);
  }
}

TEST(Hosts, AnUpdateOfOneCardLeavesTheOthersRatesAlone) {
  const Baseline before = learn({card(), card(slow_host())}).baseline;
  const Baseline after = learn({card(slow_host(0.8))}, before).baseline;
  EXPECT_EQ(host_of(after).rates, host_of(before).rates);
  EXPECT_EQ(status(after, slow_host(0.8)), ExitStatus::passed);
}

TEST(Hosts, ACardLeavesASharedRecordingUnlessTheDriverHasChanged) {
  const Baseline before = learn({card(), card({.uuid = "card-3"})}).baseline;
  DeviceResult slow = card({"*", 0.7});
  const Baseline parted = learn({slow}, before).baseline;
  EXPECT_EQ(host_of(parted).rates, host_of(before).rates);
  EXPECT_THAT(host_of(parted).cards, ElementsAre("card-3"));
  EXPECT_EQ(status(parted, {"*", 0.7}), ExitStatus::passed);

  slow.device.driver_version = "the next";
  EXPECT_EQ(status(learn({slow}, before).baseline, {.slowed = "*", .speed = 0.7, .uuid = "card-3"}),
            ExitStatus::passed);
}

TEST(Hosts, WithoutAUuidARecordingGoesByTheHostAndNeverByTheDriversSpeed) {
  Behaviour second{.slowed = "*", .speed = 0.5, .uuid = ""};
  const Baseline baseline = learn({card(second)}, learn({card({.uuid = ""})}).baseline, {}, "node2").baseline;
  const auto on = [&](const char* host, const Behaviour& behaviour) {
    return strict_tally(judged(baseline, card(behaviour), {}, host)).status();
  };
  EXPECT_EQ(on("node1", {.uuid = ""}), ExitStatus::passed);
  EXPECT_EQ(on("NODE2.example.org", second), ExitStatus::passed);
  EXPECT_EQ(on("node1", second), ExitStatus::failed);
  EXPECT_EQ(on("node3", second), ExitStatus::could_not_run);
}

TEST(Hosts, AnUnlistedHostOfACpuDeviceIsGreenOnlyAsTheFastestAndRedOnlyBelowTheSlowest) {
  const auto at = [](double speed, double host_speed) {
    return card({.slowed = "*", .speed = speed, .host_speed = host_speed, .type = model::DeviceType::cpu});
  };
  const Baseline baseline = learn({at(0.1, 0.6)}, learn({at(1, 1)}).baseline, {}, "node2").baseline;
  const auto unlisted = [&](const DeviceResult& result) {
    return strict_tally(judged(baseline, result, {}, "node3")).status();
  };
  EXPECT_EQ(unlisted(at(1, 1)), ExitStatus::passed);
  EXPECT_EQ(unlisted(at(0.2, 0.6)), ExitStatus::could_not_run);
  EXPECT_EQ(unlisted(at(0.02, 1)), ExitStatus::failed);
}

TEST(Hosts, AnUpdateFindsItsOwnAmongRecordingsThatNameNoHost) {
  const DeviceResult slow = card({.slowed = "*", .speed = 0.5, .uuid = ""});
  Baseline old = learn({slow}, learn({card({.uuid = ""})}).baseline, {}, "node2").baseline;
  for (baseline::Recording* recording : recordings_of(old.hosts.at("acme-16"))) recording->cards.clear();
  const Baseline after = learn({slow}, old, {}, "node2").baseline;
  EXPECT_EQ(host_of(after).rates, host_of(old).rates);
  ASSERT_THAT(host_of(after).other_hosts, SizeIs(1));
  EXPECT_THAT(host_of(after).other_hosts[0].cards, ElementsAre("node2"));
}

TEST(Hosts, ACardThatLeavesASharedRecordingKeepsItsOtherRatesAndWhatTheUserWrote) {
  Baseline before = learn({card(), card({.uuid = "card-3"})}).baseline;
  before.hosts.at("acme-16").rates.at(kLargeRead).tolerance_percent = 3;
  before.hosts.at("acme-16").rates.at(kLargeRead).note = "agreed";
  DeviceResult reads = card({"Readback.*", 0.7});
  std::erase_if(reads.checks, [](const auto& check) { return !check.info.id.starts_with("Readback"); });

  const Baseline after = learn({reads}, before, {.filtered = true}).baseline;

  ASSERT_THAT(host_of(after).other_hosts, SizeIs(1));
  EXPECT_EQ(host_of(after).other_hosts[0].rates.at(kLargeRead).tolerance_percent, 3);
  EXPECT_EQ(host_of(after).other_hosts[0].rates.at(kLargeRead).note, "agreed");
  EXPECT_EQ(status(after, {"Readback.*", 0.7}), ExitStatus::passed);
  EXPECT_EQ(status(after, {"*", 0.7}), ExitStatus::failed);
}

TEST(Hosts, AHostThatHasChangedItsClassIsNeverGreen) {
  const Baseline baseline = learn({card({.uuid = ""})}).baseline;
  DeviceResult result = card({.uuid = ""});
  result.host_class = "acme-15";
  result.checks.push_back(samples::contract("A.B"));
  const auto on = [&](const char* host, bool strict) {
    Tally tally;
    tally.add(judged(baseline, result, {}, host), strict);
    return tally.status();
  };
  EXPECT_EQ(on("node1", false), ExitStatus::could_not_run);
  EXPECT_EQ(on("node2", true), ExitStatus::could_not_run);
  EXPECT_EQ(on("node2", false), ExitStatus::passed);
}

TEST(Hosts, SeveralRunsTeachHowFarRunsDiffer) {
  const Baseline steady = learn({card(), card(), card()}).baseline;
  const Baseline drifting = learn({card({"*", 0.93}), card(), card({"*", 1.07})}).baseline;
  EXPECT_EQ(host_of(steady).rates.at(kLargeRead).drift, 0);
  EXPECT_GT(host_of(drifting).rates.at(kLargeRead).drift, 0.04);
  EXPECT_EQ(status(steady, {"*", 0.87}), ExitStatus::failed);
  EXPECT_NE(status(drifting, {"*", 0.87}), ExitStatus::failed);
  EXPECT_GT(host_of(learn({card()}, drifting).baseline).rates.at(kLargeRead).drift, 0.04);
  EXPECT_EQ(host_of(learn({card(), card()}, drifting).baseline).rates.at(kLargeRead).drift, 0);
}

TEST(Hosts, ACardIsTakenForSteadierThanItsHostOnlyAfterSeveralProcesses) {
  const auto spread_of = [](const char* id, std::size_t processes) {
    return host_of(learn({card({.processes = processes})}).baseline).rates.at(id).spread;
  };
  const char* staged = "Readback.Holds/Pageable_64MiB";
  EXPECT_LT(spread_of(kLargeRead, 5), 0.6 * spread_of(staged, 5));
  EXPECT_EQ(spread_of(kLargeRead, 1), spread_of(staged, 1));
}

TEST(Disturbance, AnUpdateMeasuresAgainAndLeavesThoseProcessesOut) {
  const Judge judge = judge_of({}, card());
  EXPECT_FALSE(judge.lacks_calm_processes(disturbed_run(5, 0)));
  EXPECT_TRUE(judge.lacks_calm_processes(disturbed_run(4, 2)));
  EXPECT_FALSE(judge.lacks_calm_processes(disturbed_run(5, 2)));

  const Update update = learn({disturbed_run(5, 2)});
  EXPECT_EQ(update.baseline, learn({disturbed_run(5, 0)}).baseline);
  EXPECT_THAT(update.disturbed, IsEmpty());
}

TEST(Disturbance, ThatLastsIsSeenAgainstTheOldBaselineAndIsSaid) {
  const Baseline old = learn({card()}).baseline;
  const Judge judge = judge_of(old, card());
  EXPECT_TRUE(judge.lacks_calm_processes(disturbed_run(0, 9)));
  EXPECT_FALSE(judge.lacks_calm_processes(disturbed_run(0, 10)));
  EXPECT_THAT(learn({disturbed_run(0, 10)}, old).disturbed, ElementsAre("10 of 10 processes on node1"));
}

TEST(Disturbance, ReplacesNoCalmRateUnlessTheHostHasChanged) {
  const Baseline old = learn({card()}).baseline;
  const Behaviour busy{.busy = 0.6};
  const Update update = learn({card(busy)}, old);
  EXPECT_EQ(update.baseline, old);
  EXPECT_THAT(update.slower_hosts, ElementsAre("40% slower on node1"));
  EXPECT_EQ(status(learn({card(busy)}, old, {.host_changed = true}).baseline, busy), ExitStatus::passed);
}

}  // namespace
}  // namespace clgate::judge
