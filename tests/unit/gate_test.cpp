#include <gmock/gmock.h>

#include "protocol/call_board.hpp"
#include "runner/device_run.hpp"
#include "runner/discovery.hpp"

namespace clgate::runner {
namespace {

using model::DeviceInfo;
using model::DeviceType;
using model::Observation;
using model::Outcome;
using testing::ElementsAre;
using testing::IsEmpty;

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

std::vector<DeviceInfo> machine() {
  std::vector<DeviceInfo> devices{
      {.platform = "Acme", .name = "Card 9", .type = DeviceType::gpu, .library = "a", .pci_address = "0000:b3:00.0"},
      {.platform = "Acme",
       .name = "Card 9",
       .type = DeviceType::gpu,
       .library = "a",
       .pci_address = "0000:17:00.0",
       .device_index = 1},
      {.platform = "Mesa",
       .name = "Card 9 (LLVM 15)",
       .type = DeviceType::gpu,
       .library = "m",
       .pci_address = "0000:b3:00.0"},
      {.platform = "Soft", .name = "Accelerator emulator", .type = DeviceType::cpu, .library = "s"}};
  label_devices(devices);
  return devices;
}

std::vector<std::string> selected(const std::vector<std::string>& selectors) {
  std::vector<std::string> labels;
  std::ranges::transform(select_devices(machine(), selectors), std::back_inserter(labels), &DeviceInfo::selector);
  return labels;
}

TEST(Selection, EachDeviceHasALabelThatNamesItAlone) {
  EXPECT_THAT(selected({}), ElementsAre("0000:17:00.0", "acme_card-9#2", "mesa_card-9", "soft_cpu"));
  for (const std::string& label : selected({})) EXPECT_THAT(selected({label}), ElementsAre(label));
}

TEST(Selection, TakesKeysAddressesTypesAndNamesInAnyCase) {
  EXPECT_THAT(selected({"ACME_card-9"}), ElementsAre("0000:17:00.0", "acme_card-9#2"));
  EXPECT_THAT(selected({"B3:00.0"}), ElementsAre("acme_card-9#2", "mesa_card-9"));
  EXPECT_THAT(selected({"00000000:17:00.0"}), ElementsAre("0000:17:00.0"));
  EXPECT_THAT(selected({"CPU", "emulator", " mesa "}), ElementsAre("mesa_card-9", "soft_cpu"));
}

TEST(Selection, NeverFallsBack) {
  EXPECT_THAT(selected({"accelerator"}), IsEmpty());
  EXPECT_THAT(selected({"0000:18:00.0"}), IsEmpty());
  EXPECT_THAT(missing_devices({machine()}, {"cpu", "nvidia"}).value_or(""), testing::StartsWith("--device nvidia"));
}

TEST(Selection, PeerIsOfTheSamePlatform) {
  const std::vector<DeviceInfo> devices = machine();
  EXPECT_EQ(peer_of(devices, devices[0]), devices[1]);
  EXPECT_EQ(peer_of(devices, devices[2]), std::nullopt);
}

TEST(CallBoard, KnowsTheCallInProgressAndTheLast) {
  protocol::CallBoard board;
  board.enter(std::string(100, 'x').c_str());
  board.leave();
  board.enter("clFinish");
  EXPECT_EQ(board.call(), "clFinish");
  board.leave();
  EXPECT_EQ(board.call(), "");
  EXPECT_EQ(board.last_call(), "clFinish");
}

}  // namespace
}  // namespace clgate::runner
