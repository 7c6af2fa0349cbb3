#include "host/link.hpp"

#include <fmt/format.h>

#include "host/fake_machine.hpp"

namespace clgate::host {
namespace {

using testing::HasSubstr;

struct Hop {
  std::string vendor;
  std::string speed;
  int width = 0;
  std::string current_speed = speed;
  int current_width = width;
};

const std::string kNvidia = "0x10de", kAmd = "0x1002", kIntel = "0x8086";
const std::string kGen1 = "2.5 GT/s PCIe", kGen3 = "8.0 GT/s PCIe", kGen4 = "16.0 GT/s PCIe", kGen5 = "32.0 GT/s PCIe";

class Links : public FakeMachine {
 protected:
  /// From the root port down to the GPU.
  void plug(const std::vector<Hop>& hops) const {
    std::filesystem::remove_all(root() / "sys");
    os::Path folder = "sys/devices/pci0000:00";
    for (std::size_t index = 0; index < hops.size(); ++index) {
      folder /= index + 1 == hops.size() ? kGpu : fmt::format("0000:{:02x}:01.0", index);
      put(folder / "vendor", hops[index].vendor);
      put(folder / "max_link_speed", hops[index].speed);
      put(folder / "max_link_width", std::to_string(hops[index].width));
      put(folder / "current_link_speed", hops[index].current_speed);
      put(folder / "current_link_width", std::to_string(hops[index].current_width));
    }
    std::filesystem::create_directories(root() / "sys/bus/pci/devices");
    std::filesystem::create_directory_symlink(root() / folder, root() / "sys/bus/pci/devices" / kGpu);
  }

  static std::string in_words(const LinkReport& report) {
    return report.link ? fmt::format("{} from {}", describe(*report.link), report.source) : "none: " + report.reason;
  }
  std::string best(FakeCard* nvml = nullptr) const { return in_words(best_link(gpu(nvml))); }
  std::string current(FakeCard* nvml = nullptr) const { return in_words(current_link(gpu(nvml))); }

  FakeCard card;
};

TEST_F(Links, ASlotIsInSightOnlyBehindARealBridge) {
  plug({{kNvidia, kGen4, 16}});
  EXPECT_FALSE(is_slot_in_sight(kGpu, root()));
  plug({{"0x1b36", kGen4, 16}, {kNvidia, kGen4, 16}});
  EXPECT_FALSE(is_slot_in_sight(kGpu, root()));
  plug({{kIntel, kGen4, 16}, {kNvidia, kGen4, 16}});
  EXPECT_TRUE(is_slot_in_sight(kGpu, root()));
}

TEST_F(Links, IdleLinkDoesNotLowerTheCeiling) {
  plug({{kIntel, kGen4, 16, kGen1, 8}, {kNvidia, kGen4, 16, kGen1, 8}});
  EXPECT_EQ(best(), "Gen4 x16 from sysfs");
  EXPECT_EQ(current(), "Gen1 x8 from sysfs");
}

TEST_F(Links, SlotAndCardEachLimit) {
  plug({{kIntel, "8 GT/s", 16, kGen3, 8}, {kNvidia, kGen5, 8, kGen3, 8}});
  EXPECT_EQ(best(), "Gen3 x8 from sysfs");
}

TEST_F(Links, SpeedAndWidthOfDifferentLinksAreNotMixed) {
  plug({{kIntel, kGen5, 8}, {"0x10b5", kGen5, 8}, {"0x10b5", kGen3, 16}, {kNvidia, kGen3, 16}});
  EXPECT_EQ(best(), "Gen3 x16 from sysfs");
}

TEST_F(Links, SwitchOnAnAmdCardIsSkipped) {
  plug({{kIntel, kGen4, 8}, {kAmd, kGen5, 16, kGen4, 8}, {kAmd, kGen5, 16, kGen1, 1}, {kAmd, kGen5, 16, kGen1, 1}});
  EXPECT_EQ(best(), "Gen4 x8 from sysfs");
  EXPECT_EQ(current(), "Gen4 x8 from sysfs");
}

TEST_F(Links, HopsInsideAnIntelCardAreSkipped) {
  plug({{kIntel, kGen4, 16}, {kIntel, kGen4, 16}, {kIntel, kGen1, 1}, {kIntel, kGen1, 1}});
  EXPECT_EQ(best(), "Gen4 x16 from sysfs");
  EXPECT_EQ(current(), "Gen4 x16 from sysfs");
  plug({{kIntel, kGen1, 1}});
  EXPECT_THAT(best(), HasSubstr("none: sysfs shows only Gen1"));
}

TEST_F(Links, ThunderboltTunnelIsSkipped) {
  plug({{kIntel, kGen1, 4}, {kIntel, kGen1, 4}, {kIntel, kGen3, 4}, {kNvidia, kGen4, 16, kGen3, 4}});
  card.best = model::Link{1, 4};
  EXPECT_EQ(best(&card), "Gen3 x4 from sysfs");
}

TEST_F(Links, BridgesOfAVirtualMachineAreIgnored) {
  card.best = model::Link{4, 16};
  plug({{"0x1b36", kGen4, 32}, {kNvidia, kGen5, 16}});
  EXPECT_EQ(best(&card), "Gen5 x16 from sysfs");
  plug({{kIntel, kGen3, 1}, {kNvidia, kGen5, 16}});
  put("proc/cpuinfo", "flags\t: fpu hypervisor sse");
  EXPECT_EQ(best(), "Gen5 x16 from sysfs");
}

TEST_F(Links, NvmlComesFirstAndNeedsNoBridgeOrSysfs) {
  put("proc/cpuinfo", "flags\t: fpu hypervisor sse");
  card.best = model::Link{5, 16};
  card.current = model::Link{1, 16};
  EXPECT_EQ(best(&card), "Gen5 x16 from NVML");
  plug({{kNvidia, kGen5, 16}});
  EXPECT_EQ(best(&card), "Gen5 x16 from NVML");
  EXPECT_EQ(current(&card), "Gen1 x16 from NVML");
  EXPECT_EQ(best(), "Gen5 x16 from sysfs");
}

TEST_F(Links, NvlinkAndVirtualGpusHaveNone) {
  plug({{kNvidia, kGen4, 1}});
  card.virtual_gpu = true;
  EXPECT_THAT(best(&card), HasSubstr("virtual GPU"));
  card.chip_to_chip = true;
  EXPECT_THAT(best(&card), HasSubstr("NVLink"));
  put_pci("device", "0x2342");
  EXPECT_THAT(best(), HasSubstr("NVLink"));
  put_pci("device", "0x1db1");
  put("proc/cpuinfo", "cpu\t: POWER9, altivec supported");
  EXPECT_THAT(best(), HasSubstr("NVLink"));
}

TEST_F(Links, UnknownValuesGiveNoLink) {
  for (const Hop& hop : {Hop{kIntel, "Unknown", 16}, {kIntel, "", 16}, {kIntel, kGen4, 0}, {kIntel, kGen4, 255}}) {
    plug({hop});
    EXPECT_THAT(best(), HasSubstr("none: sysfs gives no link"));
  }
}

TEST_F(Links, UnreadableCurrentLinkLeavesTheBest) {
  plug({{kAmd, "64.0 GT/s PCIe", 16}});
  std::filesystem::remove(root() / "sys/bus/pci/devices" / kGpu / "current_link_speed");
  EXPECT_EQ(best(), "Gen6 x16 from sysfs");
  EXPECT_THAT(current(), HasSubstr("none: "));
}

TEST_F(Links, BestBelowCurrentIsNotBelieved) {
  plug({{kNvidia, kGen3, 16, kGen4, 16}});
  EXPECT_THAT(best(), HasSubstr("none: the link runs at Gen4 x16"));
}

TEST_F(Links, MissingDeviceSaysSo) {
  EXPECT_EQ(best(), "none: sysfs does not list 0000:17:00.0");
  EXPECT_EQ(best_link(Card("")).reason, "the driver gives no PCI address");
}

TEST_F(Links, ANarrowSlotLimitsWhatNvmlCallsTheBest) {
  card.best = model::Link{5, 16};
  plug({{kIntel, kGen5, 8}, {kNvidia, kGen5, 16, kGen5, 8}});
  EXPECT_EQ(best(&card), "Gen5 x8 from NVML");
}

TEST_F(Links, AddressesThatDifferInTheirDomainComeInTheOrderOfKfd) {
  using testing::ElementsAre;
  for (const char* address : {"0000:02:00.0", "0001:02:00.0", "0003:c1:00.0"}) put_pci("vendor", kAmd, address);
  put_pci("vendor", kIntel, "0002:02:00.0");
  put("sys/class/kfd/kfd/topology/nodes/10/properties", "location_id 512\ndomain 0");
  put("sys/class/kfd/kfd/topology/nodes/9/properties", "location_id 512\ndomain 1");
  EXPECT_THAT(addresses_in_any_domain(-63, 0, 0, root()), ElementsAre("0003:c1:00.0"));
  EXPECT_THAT(addresses_in_any_domain(2, 0, 0, root()), ElementsAre("0001:02:00.0", "0000:02:00.0"));
  EXPECT_THAT(addresses_in_any_domain(3, 0, 0, root()), testing::IsEmpty());
}

}  // namespace
}  // namespace clgate::host
