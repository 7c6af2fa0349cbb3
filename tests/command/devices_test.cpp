// Hosts with no device, with twins, and with two users.

#include <csignal>

#include "command/fixture.hpp"

namespace clgate::test {
namespace {

namespace fs = std::filesystem;

using Devices = CommandTest;

TEST_F(Devices, NoPlatformSaysWhatToInstall) {
  fs::remove(path(".vendors/pocl.icd"));
  EXPECT_TRUE(ends(clgate("run"), 2, {"no OpenCL device was found", "pocl-opencl-icd"}));
  expect_red_reports();
}

TEST_F(Devices, PlatformWithoutDevicesIsNamed) {
  EXPECT_TRUE(ends(clgate("run", {"no-devices"}), 2, {"Portable Computing Language", "has no devices"}));
}

TEST_F(Devices, DriverListedTwiceIsTestedOnce) {
  ASSERT_TRUE(ends(clgate("run" + kOnlySkipped), 3));
  write(".vendors/again.icd", "/." + device().device.library);
  EXPECT_TRUE(ends(clgate("run" + kOnlySkipped), 3, {"listed twice"}));
  EXPECT_THAT(results().runs.at(0).devices, SizeIs(1));
}

TEST_F(Devices, IdenticalCardsShareABaselineAndAreToldApart) {
  const Setting two_cards{"fake-gpu", {{"POCL_DEVICES", "pthread pthread"}}};
  ASSERT_TRUE(ends(clgate("run --expect-devices 2" + kOnlySmall, two_cards), 0));
  const std::vector<model::DeviceResult> cards = results().runs.at(0).devices;
  ASSERT_THAT(cards, SizeIs(2));
  EXPECT_EQ(cards[0].device.key, cards[1].device.key);
  EXPECT_EQ(cards[1].device.selector, "0000:f2:00.0");
  EXPECT_NE(xpath("string(//testsuite[1]/@name)"), xpath("string(//testsuite[2]/@name)"));
  EXPECT_TRUE(ends(clgate("baseline update --from clgate-results"), 0));
  EXPECT_THAT(baseline::files_of(path("baselines")), SizeIs(1));

  EXPECT_TRUE(ends(clgate("run --device F2:00.0" + kOnlySkipped, two_cards), 3));
  EXPECT_EQ(device().device.pci_address, "0000:f2:00.0");
}

TEST_F(Devices, OpenCl12IsTested) {
  EXPECT_TRUE(ends(clgate("run" + kOnlySmall + ":Process", {"opencl-1.2"}), 0));
  EXPECT_THAT(device().device.opencl_version, HasSubstr("OpenCL 1.2"));
}

TEST_F(Devices, SecondUserWaitsUntilTheHolderDies) {
  const std::string other_user = unprivileged_clgate();
  Started holder = start_script("umask 077; exec clgate run --timeout 300" + kOnlySmall, {"hang"});
  holder.wait_for_fault("hang");

  Started second = start_script(other_user + "run --out second" + kOnlySkipped);
  second.wait_for_err("another clgate process is using it");
  EXPECT_TRUE(second.is_running());
  holder.signal(SIGKILL);

  EXPECT_TRUE(ends(second.wait(), 3));
  EXPECT_THAT(device("second").checks, SizeIs(1));
}

TEST_F(Devices, UnusableLockFolderIsNamed) {
  EXPECT_TRUE(ends(clgate("run" + kOnlySkipped, {.variables = {{"CLGATE_LOCK_DIR", "missing"}}}), 2,
                   {"missing/", "CLGATE_LOCK_DIR"}));
}

}  // namespace
}  // namespace clgate::test
