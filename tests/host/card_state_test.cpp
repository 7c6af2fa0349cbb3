#include "host/card_state.hpp"

#include <sys/prctl.h>

#include "host/fake_machine.hpp"

namespace clgate::host {
namespace {

using Counts = std::map<std::string, std::uint64_t>;

class CardStates : public FakeMachine {
 protected:
  static model::CardState card_state(const Card& card) {
    return with_state_in_nvml(state_in_sysfs(card.address, card.root), card.nvml);
  }
};

TEST_F(CardStates, ComeFromNvmlAndFromEachHopToTheHost) {
  const os::Path root_port = "sys/devices/pci0000:14/0000:14:01.0";
  const os::Path port = root_port / "0000:15:00.0/0000:16:02.0";
  put(root_port / "aer_dev_fatal", "TOTAL_ERR_FATAL 1");
  put(port / "aer_dev_correctable", "RxErr 1\nBadTLP 2\nTOTAL_ERR_COR 3");
  put(port / kGpu / "aer_dev_correctable", "RxErr 4\nTOTAL_ERR_COR 4");
  put(port / kGpu / "aer_dev_fatal", "TOTAL_ERR_FATAL 0");
  create_directories(root() / "sys/bus/pci/devices");
  create_symlink(root() / port / kGpu, root() / "sys/bus/pci/devices" / kGpu);
  FakeCard card;
  card.uncorrected_errors = 2;
  card.reasons = 0x04;

  const model::CardState state = card_state(gpu(&card));

  EXPECT_EQ(
      state.counts,
      (Counts{{"ecc_uncorrected", 2}, {"aer_correctable", 7}, {"aer_fatal", 0}, {"aer_fatal in 0000:14:01.0", 1}}));
  EXPECT_EQ(state.throttling, "power cap");
  EXPECT_FALSE(state.is_slowed_by_hardware);
  EXPECT_THAT(unread_in(state),
              testing::IsSupersetOf({"aer_nonfatal", "the kernel log with its Xids", "whether it is in use"}));
  card.reasons = 0x40;
  EXPECT_TRUE(card_state(gpu(&card)).is_slowed_by_hardware);
}

TEST_F(CardStates, ComeFromAmdgpusFiles) {
  put_pci("ras/umc_err_count", "ue: 1\nce: 25");
  put_pci("ras/aca_xgmi_wafl", "ue: 2\nce: 0\nde: 3");
  put_pci("ras/gfx_err_count", "Query currently inaccessible");
  put_pci("pcie_replay_count", "6");
  put_pci("mem_info_vram_used", "10000000");
  EXPECT_EQ(card_state(gpu()).counts, (Counts{{"ecc_uncorrected", 1},
                                              {"ecc_corrected", 25},
                                              {"pcie_replays", 6},
                                              {"ecc_uncorrected in xgmi_wafl", 2},
                                              {"ecc_corrected in xgmi_wafl", 0},
                                              {"ecc_deferred in xgmi_wafl", 3}}));
  EXPECT_EQ(card_state(gpu()).users, "");
  put_pci("gpu_busy_percent", "3");
  EXPECT_NE(card_state(gpu()).users.value_or(""), "");
}

TEST_F(CardStates, ShowAUserEvenIfAContainerHidesItsProcess) {
  FakeCard card;
  card.bytes_of_users = 87 << 20;
  EXPECT_EQ(card_state(gpu(&card)).users, "");
  card.bytes_of_users = 500 << 20;
  EXPECT_EQ(card_state(gpu(&card)).users, "a process that holds 500 MiB");
  card.users = {{7}};
  EXPECT_EQ(card_state(gpu(&card)).users, "1 process");
}

TEST_F(CardStates, TellAFaultFromALackOfNvmlOrOfPermission) {
  const auto after = [](std::set<int> statuses) { return with_state_in_nvml({}, {.statuses = std::move(statuses)}); };
  EXPECT_EQ(after({}).fault, std::nullopt);
  EXPECT_EQ(after({15}).fault, model::DriverFault::lost);
  EXPECT_EQ(after({8}).fault, model::DriverFault::underpowered);
  EXPECT_EQ(after({999}).fault, model::DriverFault::no_answer);
  EXPECT_EQ(after({4}).is_permitted, false);
  EXPECT_EQ(after({6}).is_permitted, std::nullopt);
  EXPECT_EQ(after({15}).is_permitted, true);
}

TEST_F(CardStates, SayWhetherAContainerWasGivenTheCard) {
  put_pci("drm/renderD129/dev", "226:129");
  put("proc/self/mounts", "tmpfs /dev tmpfs rw 0 0");
  EXPECT_EQ(card_state(gpu()).is_permitted, false);
  put("dev/dri/renderD129", "");
  EXPECT_EQ(card_state(gpu()).is_permitted, true);
}

TEST_F(CardStates, HaveTheRecoveryActionAndWhatKeepsOpenClOut) {
  FakeCard card;
  EXPECT_EQ(card_state(gpu(&card)).recovery, std::nullopt);
  card.recovery = 4;
  EXPECT_EQ(card_state(gpu(&card)).recovery, 4U);
  card.compute_mode = 3;
  EXPECT_EQ(card_state(gpu(&card)).reserved, "");
  card.users = {{7}};
  EXPECT_EQ(card_state(gpu(&card)).reserved, "its compute mode allows one process");
  card.compute_mode = 2;
  EXPECT_EQ(card_state(gpu(&card)).reserved, "its compute mode forbids contexts");
}

TEST_F(CardStates, CountTheClientsOfMpsAndNotItsServer) {
  std::array<char, 16> own_name{};
  ::prctl(PR_GET_NAME, own_name.data());
  ::prctl(PR_SET_NAME, "nvidia-cuda-mps-server");
  FakeCard card{.users = {{static_cast<unsigned>(::getpid())}}, .bytes_of_users = 30 << 20};
  EXPECT_EQ(card_state(gpu(&card)).users, "");
  card.mps_clients = 2;
  EXPECT_EQ(card_state(gpu(&card)).users, "2 processes");
  ::prctl(PR_SET_NAME, own_name.data());
}

}  // namespace
}  // namespace clgate::host
