#include <gmock/gmock.h>

#include "runner/discovery.hpp"

namespace clgate::runner {
namespace {

using model::DeviceInfo;
using model::DeviceType;
using testing::ElementsAre;
using testing::IsEmpty;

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

}  // namespace
}  // namespace clgate::runner
