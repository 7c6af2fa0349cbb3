#include "host/survey.hpp"

#include "host/fake_machine.hpp"
#include "model/text.hpp"

namespace clgate::host {
namespace {

class Surveys : public FakeMachine {
 protected:
  void add(const std::string& address, const char* vendor, const char* device, const char* kind,
           const std::string& driver = "") const {
    put_pci("vendor", vendor, address);
    put_pci("device", device, address);
    put_pci("class", kind, address);
    if (driver.empty()) return;
    const os::Path folder = root() / "sys/bus/pci/drivers" / driver;
    create_directories(folder);
    create_symlink(folder, root() / "sys/bus/pci/devices" / address / "driver");
  }
};

TEST_F(Surveys, TellCardsFromWhatOnlyLooksLikeOne) {
  add("0000:00:02.0", "0x8086", "0xa780", "0x030000", "i915");       // integrated graphics
  add("0000:00:0b.0", "0x8086", "0x7d1d", "0x120000", "intel_vpu");  // an NPU
  add("0000:02:00.0", "0x1a03", "0x2000", "0x030000", "ast");        // a management display
  add("0000:03:00.0", "0x1002", "0x515e", "0x030000", "radeon");     // an older one
  add("0000:04:00.0", "0x1002", "0x164e", "0x030000", "amdgpu");     // integrated graphics,
  add("0000:04:00.2", "0x1022", "0x1649", "0x108000");               // beside the processor's security part
  add("0000:05:00.0", "0x10de", "0x22a3", "0x068000", "nvidia-nvswitch");
  add("0000:10:00.0", "0x10de", "0x2330", "0x030200", "nvidia");
  add("0000:10:00.4", "0x10de", "0x2330", "0x030200", "nvidia");
  put_pci("physfn", "", "0000:10:00.4");
  add("0000:11:00.0", "0x10de", "0x2330", "0x030200", "vfio-pci");
  add("0000:12:00.0", "0x1002", "0x74a1", "0x120000");
  add("0000:13:00.0", "0x8086", "0x56a0", "0x030000", "xe");

  std::vector<std::string> found;
  for (const model::BusCard& card : survey(root()).cards)
    found.push_back(
        model::join({card.address.substr(5), card.model, std::string(name_of(card.role)), card.driver}, " "));
  EXPECT_THAT(found, testing::ElementsAre("00:02.0 8086:a780 part i915", "03:00.0 1002:515e part radeon",
                                          "04:00.0 1002:164e part amdgpu", "05:00.0 10de:22a3 fabric nvidia-nvswitch",
                                          "10:00.0 10de:2330 compute nvidia", "10:00.4 10de:2330 part nvidia",
                                          "11:00.0 10de:2330 passed on vfio-pci", "12:00.0 1002:74a1 compute ",
                                          "13:00.0 8086:56a0 display xe"));
}

TEST_F(Surveys, KeepWarningsAndTheLinesOfTheCardsDrivers) {
  EXPECT_EQ(survey(root()).next_record, std::nullopt);
  put("dev/kmsg",
      "6,1,1000000,-;pci 0000:17:00.0: enabling device\n"
      " DEVICE=+pci:0000:17:00.0\n"
      "4,2,2000000,-;NVRM: Xid (PCI:0000:18:00): 79, GPU has fallen off the bus.\n"
      "6,3,3500000,-;NVRM: Xid (PCI:0000:17:00): 48, pid=1\n"
      "3,4,4000000,-;nvidia 0000:17:00.0: PCIe Bus Error\n"
      "6,5,5000000,-;amdgpu 0000:17:00.0: amdgpu: GPU reset end with ret = -62\n"
      "6,9,6000000,-;eth0: link up");
  const model::Survey found = survey(root());
  EXPECT_EQ(found.next_record, 10U);
  EXPECT_EQ(found.log.size(), 4U);
  EXPECT_EQ(warnings_about(kGpu, found.log),
            (std::vector<model::KernelLine>{{3.5, "NVRM: Xid (PCI:0000:17:00): 48, pid=1", 3},
                                            {4, "nvidia 0000:17:00.0: PCIe Bus Error", 4}}));
}

TEST_F(Surveys, TellAContainerByItsDevices) {
  os::unset_environment("NVIDIA_VISIBLE_DEVICES");
  put("proc/self/mounts", "tmpfs /dev tmpfs rw,nosuid 0 0");
  EXPECT_TRUE(survey(root()).is_confined);
  put("proc/self/mounts", "udev /dev devtmpfs rw,nosuid 0 0");
  EXPECT_FALSE(survey(root()).is_confined);
  os::set_environment("NVIDIA_VISIBLE_DEVICES", "1");
  add("0000:10:00.0", "0x10de", "0x2330", "0x030200", "nvidia");
  EXPECT_TRUE(survey(root()).is_confined);
  put("dev/nvidia0", "");
  EXPECT_FALSE(survey(root()).is_confined);
  os::unset_environment("NVIDIA_VISIBLE_DEVICES");
}

}  // namespace
}  // namespace clgate::host
