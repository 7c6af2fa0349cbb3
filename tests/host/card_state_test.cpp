#include "host/card_state.hpp"

#include "host/fake_machine.hpp"

namespace clgate::host {
namespace {

using CardStates = FakeMachine;
using Counts = std::map<std::string, std::uint64_t>;

TEST_F(CardStates, ComeFromNvmlAndFromBothEndsOfTheLink) {
  const os::Path port = "sys/devices/pci0000:16/0000:16:02.0";
  put(port / "aer_dev_correctable", "RxErr 1\nBadTLP 2\nTOTAL_ERR_COR 3");
  put(port / kGpu / "aer_dev_correctable", "RxErr 4\nTOTAL_ERR_COR 4");
  put(port / kGpu / "aer_dev_fatal", "TOTAL_ERR_FATAL 0");
  create_directories(root() / "sys/bus/pci/devices");
  create_symlink(root() / port / kGpu, root() / "sys/bus/pci/devices" / kGpu);
  FakeCard card;
  card.uncorrected_errors = 2;
  card.reasons = 0x04;

  const model::CardState state = card_state(gpu(&card));

  EXPECT_EQ(state.counts, (Counts{{"ecc_uncorrected", 2}, {"aer_correctable", 7}, {"aer_fatal", 0}}));
  EXPECT_EQ(state.throttling, "power cap");
  EXPECT_FALSE(state.is_slowed_by_hardware);
  EXPECT_THAT(unread_in(state),
              testing::IsSupersetOf({"aer_nonfatal", "the kernel log with its Xids", "whether it is in use"}));
  card.reasons = 0x40;
  EXPECT_TRUE(card_state(gpu(&card)).is_slowed_by_hardware);
}

TEST_F(CardStates, ComeFromAmdgpusFiles) {
  put_pci("ras/umc_err_count", "ue: 1\nce: 25");
  put_pci("pcie_replay_count", "6");
  put_pci("mem_info_vram_used", "10000000");
  EXPECT_EQ(card_state(gpu()).counts, (Counts{{"ecc_uncorrected", 1}, {"ecc_corrected", 25}, {"pcie_replays", 6}}));
  EXPECT_EQ(card_state(gpu()).users, "");
  put_pci("gpu_busy_percent", "3");
  EXPECT_NE(card_state(gpu()).users.value_or(""), "");
}

TEST_F(CardStates, ShowAUserEvenIfAContainerHidesItsProcess) {
  FakeCard card;
  card.bytes_of_users = 0;
  EXPECT_EQ(card_state(gpu(&card)).users, "");
  card.bytes_of_users = 500 << 20;
  EXPECT_EQ(card_state(gpu(&card)).users, "a process that holds 500 MiB");
  card.users = {{7}};
  EXPECT_EQ(card_state(gpu(&card)).users, "1 process");
}

TEST_F(CardStates, HaveTheWarningsAndXidsOfThisCardAlone) {
  put("dev/kmsg",
      "6,1,1000000,-;pci 0000:17:00.0: enabling device\n"
      " DEVICE=+pci:0000:17:00.0\n"
      "4,2,2000000,-;NVRM: Xid (PCI:0000:18:00): 79, GPU has fallen off the bus.\n"
      "6,3,3500000,-;NVRM: Xid (PCI:0000:17:00): 48, pid=1\n"
      "3,4,4000000,-;nvidia 0000:17:00.0: PCIe Bus Error");
  EXPECT_EQ(card_state(gpu()).log, (std::vector<model::KernelLine>{{3.5, "NVRM: Xid (PCI:0000:17:00): 48, pid=1"},
                                                                   {4, "nvidia 0000:17:00.0: PCIe Bus Error"}}));
}

}  // namespace
}  // namespace clgate::host
