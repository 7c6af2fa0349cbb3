#include "os/lock.hpp"
#include "runner/device_lock.hpp"
#include "runner/fake_node.hpp"

namespace clgate::runner {
namespace {

using model::DriverFault;
using protocol::Task;
using testing::HasSubstr;
using testing::StartsWith;

const std::string kBothHealthy = "healthy: 2 cards";
const std::string kOneHealthy = "healthy: 1 card";

class NodeHealth : public testing::Test, public FakeNode {
 protected:
  static HealthRequest clearing(const std::string& card) { return {.to_clear = {card}}; }
  static HealthRequest only(const std::string& card) { return {.options = {.selection = {.devices = {card}}}}; }

  FakeGpu& first() { return gpus[0]; }
  FakeGpu& second() { return gpus[1]; }
  void fail_link(FakeGpu& gpu) const {
    gpu.failures["Link"] = {.outcome = model::Outcome::violated,
                            .signature = "the link trained down",
                            .facts = {{model::kLinkFact, "Gen5 x4"}}};
  }
};

/// A node that has been checked once.
class KnownNode : public NodeHealth {
 protected:
  void SetUp() override { ASSERT_EQ(says(), kBothHealthy); }
};

TEST_F(KnownNode, AnErrorLastsUntilItIsClearedAndThenStaysAway) {
  xid(second(), "48, pid=1");
  second().state.counts["ecc_uncorrected"] = 2;
  for (int run = 0; run < 2; ++run) EXPECT_EQ(says(), "sick: 0000:02:00.0: Xid 48, double-bit memory error; reset");
  EXPECT_THAT(says(clearing("01:00.0")), StartsWith("sick"));
  EXPECT_EQ(says(clearing("02:00.0")), kBothHealthy);
  EXPECT_EQ(says(), kBothHealthy);
  second().state.counts["ecc_uncorrected"] = 3;
  EXPECT_EQ(says(), "sick: 0000:02:00.0: ecc_uncorrected grew by 1 to 3; reset");
}

TEST_F(KnownNode, ClearingCuresNothingThatTheDriverStillShows) {
  first().state.recovery = 2;
  EXPECT_EQ(says(clearing("gpu")), "sick: 0000:01:00.0: the driver asks for recovery; reboot");
  first().state.recovery = 0;
  EXPECT_THAT(says(clearing("absent")), StartsWith("cannot tell: --clear absent matches no card"));
}

TEST_F(KnownNode, OnlyARecoveryThatWasAskedForEndsAnError) {
  first().state.recovery = 0;
  xid(first(), "95, pid=1");
  for (int run = 0; run < 2; ++run) EXPECT_THAT(says(), HasSubstr("Xid 95"));
  first().state.recovery = 1;
  EXPECT_THAT(says(), HasSubstr("Xid 95"));
  first().state.recovery = 0;
  EXPECT_EQ(says(), kBothHealthy);

  // An error that has come again may be from after the reset.
  xid(first(), "95, pid=2");
  first().state.recovery = 1;
  EXPECT_THAT(says(), HasSubstr("Xid 95"));
  first().state.recovery = 0;
  xid(first(), "95, pid=3");
  EXPECT_THAT(says(), HasSubstr("Xid 95"));
}

TEST_F(KnownNode, ARestartEndsErrorsButBringsNoCardBack) {
  xid(first(), "79, pid=1");
  EXPECT_EQ(says(), "sick: 0000:01:00.0: Xid 79, it has fallen off the bus; reboot");
  first().state.counts["ecc_uncorrected"] = 1;
  restart();
  for (int line = 0; line < 5; ++line) log("another boot");
  EXPECT_EQ(says(), kBothHealthy);
  gpus.pop_back();
  hangs = {Task::discover};
  EXPECT_EQ(says(), "sick: 0000:02:00.0: the card has vanished; reboot");
  restart();
  EXPECT_EQ(says(), "sick: 0000:02:00.0: the card has vanished; reboot");
  hangs = {};
  EXPECT_EQ(says(clearing("02:00.0")), kOneHealthy);
  EXPECT_EQ(says(), kOneHealthy);
}

TEST_F(KnownNode, AnErrorBetweenARestartAndTheNextCheckCounts) {
  first().state.recovery = 0;
  second().state.counts_ecc_since_boot = true;
  second().state.counts["ecc_uncorrected"] = 3;
  ASSERT_EQ(says(clearing("gpu")), kBothHealthy);
  restart();
  xid(first(), "48, pid=1");
  EXPECT_THAT(says(only("01:00.0")), HasSubstr("Xid 48"));
  EXPECT_THAT(says(only("02:00.0")), HasSubstr("ecc_uncorrected grew by 3"));
}

TEST_F(NodeHealth, AtFirstSightTheDriverSaysWhetherAnOldErrorStands) {
  for (FakeGpu& gpu : gpus) {
    xid(gpu, "48, pid=1");
    gpu.state.counts["ecc_uncorrected"] = 7;
  }
  first().state.recovery = 0;
  EXPECT_EQ(says(only("01:00.0")), kOneHealthy);
  EXPECT_THAT(says(), StartsWith("sick: 0000:02:00.0: Xid 48"));
}

TEST_F(NodeHealth, NeitherAHangNorAFloodHidesAnXid) {
  xid(first(), "119, pid=1");
  for (int line = 0; line < 1000; ++line) xid(first(), "13, pid=1");
  for (const Task task : {Task::inspect, Task::discover}) {
    std::filesystem::remove_all(state_folder());
    hangs = {task};
    EXPECT_EQ(says(), "sick: 0000:01:00.0: Xid 119, its firmware does not answer; reset");
    EXPECT_THAT(says(only("02:00.0")), testing::AllOf(StartsWith("cannot tell: "), testing::EndsWith("; wait")));
  }
}

TEST_F(KnownNode, WhatTheDriverShowsLastsWhileItCannotBeAsked) {
  first().state.counts["remap_failed"] = 1;
  second().state.fault = DriverFault::lost;
  EXPECT_EQ(says(), "sick: 0000:01:00.0: bad memory could not be remapped; replace");
  hangs = {Task::inspect};
  EXPECT_THAT(says(clearing("gpu")), StartsWith("sick"));
  EXPECT_THAT(says(only("02:00.0")), HasSubstr("fallen off the bus; reboot"));
  hangs = {};
  second().state.fault = DriverFault::none;
  EXPECT_EQ(says(only("02:00.0")), kOneHealthy);
}

TEST_F(KnownNode, ACountThatCannotBeReadForAWhileLosesNoGrowth) {
  first().state.counts.clear();
  EXPECT_EQ(says(), kBothHealthy);
  first().state.counts["ecc_uncorrected"] = 1;
  EXPECT_THAT(says(), HasSubstr("grew by 1"));
}

TEST_F(KnownNode, ACardTakesOverNothingFromTheOneThatItReplaces) {
  xid(first(), "48, pid=1");
  ASSERT_THAT(says(), StartsWith("sick"));
  first().uuid = "new";
  first().state.counts["ecc_uncorrected"] = 9;
  EXPECT_EQ(says(), kBothHealthy);
  first().uuid = "newer";
  xid(first(), "62, pid=1");
  EXPECT_THAT(says(), HasSubstr("Xid 62"));
  first().uuid = "newest";
  first().state.counts["remap_failed"] = 1;
  EXPECT_THAT(says(), HasSubstr("could not be remapped"));
}

TEST_F(KnownNode, ACardInAnotherSlotIsNotMissing) {
  second() = {.address = "0000:05:00.0", .uuid = second().uuid};
  restart();
  EXPECT_EQ(says(), kBothHealthy);
}

TEST_F(NodeHealth, ACardOfTheBusThatNoDriverOffersIsMissingAtTheFirstCheck) {
  second().is_offered = false;
  EXPECT_EQ(says(), "sick: 0000:02:00.0: it is on the bus, but no driver offers it; reboot");
  EXPECT_EQ(says(only("01:00.0")), kOneHealthy);
  second().on_bus->driver = "";
  EXPECT_THAT(says(), HasSubstr("has no kernel driver"));
  second().on_bus = {second().address, "1002:74a1", "amdgpu"};
  EXPECT_THAT(says(), StartsWith("cannot tell: 0000:02:00.0: no OpenCL driver offers it"));
  EXPECT_EQ(says({.options = {.selection = {.icd = os::environment("OCL_ICD_VENDORS").value()}}}), kOneHealthy);
  second().on_bus->role = model::Role::display;
  EXPECT_EQ(says(clearing("02:00.0")), kOneHealthy);
  xid(second(), "79, pid=1");
  EXPECT_THAT(says(), HasSubstr("Xid 79"));
}

TEST_F(KnownNode, TheErrorsOfASwitchCountAndThoseOfIntegratedGraphicsDoNot) {
  kernel.cards = {{"0000:00:02.0", "8086:a780", "i915", model::Role::part},
                  {"0000:05:00.0", "10de:22a3", "nvidia-nvswitch", model::Role::fabric}};
  log("i915 0000:00:02.0: [drm] *ERROR* Failed to initialize GPU, declaring it wedged!");
  EXPECT_EQ(says(), kBothHealthy);
  log("nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 20034, Fatal, Link 30 LTSSM Fault Up");
  EXPECT_EQ(says(), "sick: 0000:05:00.0: fatal error of an NVSwitch; reboot");
  restart();
  kernel.cards.clear();
  EXPECT_EQ(says(), kBothHealthy);
}

TEST_F(KnownNode, ACardThatIsPassedOnReservedOrForbiddenIsNotMissing) {
  const FakeGpu sound = second();
  second().is_offered = false;
  second().state.reserved = "it is in MIG mode";
  EXPECT_EQ(says({.options = {.judging = {.expect_devices = 2}}}), "healthy: 2 cards, 1 busy");
  second().state = {.is_permitted = false};
  EXPECT_EQ(says(), kOneHealthy);
  second().state = sound.state;
  EXPECT_THAT(says(), StartsWith("sick"));
  second().on_bus->role = model::Role::passed_on;
  EXPECT_EQ(says(), kOneHealthy);
}

TEST_F(NodeHealth, InAContainerOnlyItsOwnCardsCount) {
  kernel.is_confined = true;
  second().is_offered = false;
  xid(second(), "79, pid=1");
  EXPECT_EQ(says(), kOneHealthy);
  second().state.is_permitted = true;
  second().is_offered = true;
  EXPECT_THAT(says(), HasSubstr("Xid 79"));
  second().is_offered = false;
  second().state = {.fault = DriverFault::not_found};
  EXPECT_EQ(says(), kOneHealthy);
}

TEST_F(NodeHealth, ASignThatPassesIsReadAgain) {
  first().state = {.throttling = "hardware slowdown", .is_slowed_by_hardware = true, .users = ""};
  second().state.users = "1 process";
  EXPECT_EQ(says(), "sick: 0000:01:00.0: throttled: hardware slowdown; wait");
  EXPECT_EQ(first().transfers + second().transfers, 0);
  first().state = {.throttling = "", .users = ""};
  EXPECT_EQ(says(), "healthy: 2 cards, 1 busy");

  first().state = {.throttling = "hardware slowdown", .is_slowed_by_hardware = true, .users = ""};
  before_worker = [&](const protocol::Job& job) {
    if (job.task == Task::discover) first().state = second().state = {.throttling = "", .users = ""};
  };
  EXPECT_EQ(says(), kBothHealthy);
  EXPECT_GT(second().transfers, 0);
}

TEST_F(NodeHealth, AJobThatStartsDuringTheTransfersIsNoFault) {
  second().speed = 10;
  before_worker = [&](const protocol::Job& job) {
    if (job.task == Task::check) second().state.users = "1 process";
  };
  EXPECT_EQ(says(), "healthy: 2 cards, 1 busy");
  second().state.users = "";
  second().failures["Readback"] = {.outcome = model::Outcome::violated, .call = "clCreateContext"};
  EXPECT_EQ(says(), "healthy: 2 cards, 1 busy");
  before_worker = nullptr;
  second().state.users = "";
  EXPECT_THAT(says(), StartsWith("sick: 0000:02:00.0: reading"));
  second().state.reserved = "its compute mode forbids contexts";
  EXPECT_EQ(says(clearing("gpu")), "healthy: 2 cards, 1 busy");
  second().failures.clear();
  EXPECT_EQ(says(), "sick: 0000:02:00.0: reads at 10.0 GB/s, other cards 50.0; reset");
}

TEST_F(NodeHealth, ALinkIsJudgedAfreshWheneverTheCardIsIdle) {
  fail_link(first());
  EXPECT_EQ(says(), "sick: 0000:01:00.0: the link trained down; reboot");
  first().failures.clear();
  first().state.users = "1 process";
  EXPECT_EQ(says(), "sick: 0000:01:00.0: the link trained down; reboot");
  first().state.users = "";
  {
    const os::Lock held(DeviceLocks::file_of({.pci_address = first().address}), [] {});
    EXPECT_EQ(says(), "sick: 0000:01:00.0: the link trained down; reboot");
  }
  EXPECT_EQ(says(), kBothHealthy);
}

TEST_F(KnownNode, ACheckThatCannotHaveTheStateStillSeesAllAndLosesNothing) {
  first().state.counts["ecc_uncorrected"] = 1;
  {
    const os::Lock held(state_folder(), [] {});
    EXPECT_THAT(says(), HasSubstr("grew by 1"));
    EXPECT_THAT(says(clearing("gpu")), HasSubstr("grew by 1"));
  }
  EXPECT_THAT(says(), HasSubstr("grew by 1"));
}

TEST_F(KnownNode, ADamagedStateLatchesTheLogAgain) {
  first().state.recovery = 0;
  xid(first(), "48, pid=1");
  os::write_file(state_folder() / model::kHealthFile, "");
  EXPECT_THAT(says(), HasSubstr("Xid 48"));
}

/// The file of 1.1.0 has one card, with no errors and an empty log.
class NodeOfRelease110 : public NodeHealth {
 protected:
  NodeOfRelease110() { gpus = {{"0000:00:06.0", "ce21f30c-ba60-94f2-01df-8f6e130e4ce4"}}; }

  void store(const std::function<void(model::NodeHealth&)>& change) {
    model::NodeHealth old =
        model::parse_health(os::read_file(CLGATE_SOURCE_DIR "/tests/fixtures/health-1/health.json"), "");
    change(old);
    old.cards[0].counted_at = 0;
    os::prepare_folder(state_folder());
    os::write_file(state_folder() / model::kHealthFile, to_text(old));
  }
};

TEST_F(NodeOfRelease110, KeepsItsCountsAndTheLinesThatItHadSeen) {
  xid(first(), "48, pid=1");
  store([&](model::NodeHealth& old) { old.cards[0].state->log = {{kernel.log[0].seconds, kernel.log[0].text}}; });
  EXPECT_EQ(says(), kOneHealthy);
  store([](model::NodeHealth&) {});
  EXPECT_THAT(says(), HasSubstr("Xid 48"));
  restart();
  store([](model::NodeHealth&) {});
  first().state.counts["ecc_uncorrected"] = 1;
  EXPECT_THAT(says(), HasSubstr("grew by 1"));
}

TEST_F(NodeOfRelease110, KeepsTheErrorThatItHadFoundUnlessTheNodeHasRestarted) {
  for (const bool is_of_this_boot : {true, false}) {
    store([&](model::NodeHealth& old) {
      old.started = is_of_this_boot ? os::utc_now() : "2001-01-01T00:00:00Z";
      old.cards[0].findings = {{model::Health::sick, "throttled: power brake"},
                               {model::Health::sick, "Xid 48 in the kernel log"}};
    });
    EXPECT_EQ(says(), is_of_this_boot ? "sick: 0000:00:06.0: Xid 48 in the kernel log; reset" : kOneHealthy);
  }
}

}  // namespace
}  // namespace clgate::runner
