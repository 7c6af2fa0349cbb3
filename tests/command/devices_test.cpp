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

TEST_F(Devices, ACheckOnTwoAsksNothingThatThePeerLacks) {
  const std::string id = "Profiling.ReadyAfterPeer/ReadImage";
  const Setting unlike{"no-images:device=basic", {{"POCL_DEVICES", "pthread basic"}}};
  EXPECT_TRUE(ends(clgate("run --device pthread --retry-avoided" + kOnlySmall + ":" + id, unlike), 0));
  EXPECT_EQ(check(id).observation.outcome, model::Outcome::unsupported);
}

TEST_F(Devices, ACheckOnTwoHeedsWhatHarmsThePeer) {
  const std::string id = "Profiling.ReadyAfterPeer/Read";
  const std::string peer = "portable-computing-language_basic";
  std::filesystem::create_directory(path("baselines"));
  baseline::save(path("baselines"),
                 {.key = peer, .known_failures = {{"A.B", {.reason = "why", .skip = true, .avoid = {"read"}}}}});
  EXPECT_TRUE(ends(clgate("run --device pthread --filter Query.DescribesEvent/Read:" + id,
                          {"", {{"POCL_DEVICES", "pthread basic"}}}),
                   0, {"1 passed"}));
  EXPECT_THAT(check(id).judgement.message, HasSubstr("avoids read"));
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

TEST_F(Devices, APeerIsLockedOnlyWhileItIsUsedAndAWaitCanEnd) {
  const std::map<std::string, std::string> two{{"POCL_DEVICES", "pthread pthread"}};
  const std::string with_peer = ":MultiDevice.BufferFollowsWriter --profile quick";
  const std::string own = "run --out second --lock-timeout 0.2 --device f2:00.0 --filter Flags.InvalidSizeIsRefused";
  Started first = start("run --timeout 300 --device f1:00.0 --filter Transfer.FillRepeatsPattern" + with_peer,
                        {"fake-gpu+hang:call=clEnqueueFillBuffer", two});
  first.wait_for_fault("hang");

  EXPECT_TRUE(ends(clgate(own, {"fake-gpu", two}), 0));
  EXPECT_TRUE(ends(clgate(own + with_peer, {"fake-gpu", two}), 2,
                   {"--lock-timeout 0.2", "in use by process " + std::to_string(first.pid()), "--device f1:00.0"}));
}

TEST_F(Devices, JobsCheckOneCardWhileAnotherIsStuckButMeasureAlone) {
  const std::string rate = "Readback.RateHolds/Pinned_1MiB";
  const auto stuck_once = [&](const std::string& call) {
    return Setting{"fake-gpu+hang:call=" + call + ",once=" + path(call).string(),
                   {{"POCL_DEVICES", "pthread pthread"}}};
  };
  const auto has_finished = [&](const std::string& out) {
    return read(out + "/journal.jsonl").find("\"finished\"") != std::string::npos;
  };
  {
    Started untimed = start("run --jobs 2 --timeout 300 --out untimed" + kOnlySmall, stuck_once("clEnqueueMapBuffer"));
    untimed.wait_for_fault("hang");
    wait_until([&] { return has_finished("untimed"); }, "the other card's check");
  }
  Started timed = start("run --jobs 2 --timeout 300 --out timed --filter " + rate, stuck_once("clEnqueueReadBuffer"));
  timed.wait_for_fault("hang");
  ASSERT_TRUE(ends(shell("sleep 2"), 0));
  EXPECT_FALSE(has_finished("timed"));
}

TEST_F(Devices, JobsGiveTheVerdictsOfOneCardAfterAnother) {
  const Setting three{"fake-gpu+stale-map", {{"POCL_DEVICES", "pthread pthread pthread"}}};
  const auto verdicts = [&](const std::string& jobs) {
    EXPECT_TRUE(
        ends(clgate("run --profile quick --no-timing --filter 'Visibility.MapShows*:MultiDevice:Flags' --jobs " + jobs,
                    three),
             1));
    std::vector<std::tuple<std::string, std::string, Verdict>> all;
    const model::Results found = results();
    for (const model::DeviceResult& card : found.runs.at(0).devices) {
      for (const model::CheckResult& one : card.checks)
        all.emplace_back(card.device.selector, one.info.id, one.judgement.verdict);
    }
    return all;
  };
  EXPECT_EQ(verdicts("3"), verdicts("1"));
}

TEST_F(Devices, UnusableLockFolderIsNamed) {
  EXPECT_TRUE(ends(clgate("run" + kOnlySkipped, {.variables = {{"CLGATE_LOCK_DIR", "missing"}}}), 2,
                   {"missing/", "CLGATE_LOCK_DIR"}));
}

}  // namespace
}  // namespace clgate::test
