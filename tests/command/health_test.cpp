#include "model/health.hpp"

#include <fmt/format.h>

#include "command/fixture.hpp"

namespace clgate::test {
namespace {

class HealthCommand : public CommandTest {
 protected:
  HealthCommand() {
    write("node/dev/kmsg", "");
    write("node/proc/self/mounts", "udev /dev devtmpfs rw 0 0\n");
  }

  /// The same on the fake node, which also hides the cards and the log of this machine.
  Setting on_node(Setting setting, const std::string& also_preloaded = "") const {
    setting.variables.insert({{"LD_PRELOAD", CLGATE_FAKE_NODE + also_preloaded},
                              {"FAKE_NODE", path("node")},
                              {"NVIDIA_VISIBLE_DEVICES", ""}});
    return setting;
  }

  /// The usual deadline leaves room for a loaded machine.
  Finished health(const std::string& options = "", const Setting& setting = {"fake-gpu"}, int deadline = 120) {
    Finished run = clgate(fmt::format("health --deadline {}{}", deadline, options), on_node(setting));
    EXPECT_LT(run.out.find('\n'), 80U) << run;
    return run;
  }

  /// Slurm gives its scripts no PATH, and the second card to the job of a prolog.
  Finished slurm(const std::string& settings, const Setting& setting = two_cards()) {
    write("bin/scontrol", "#!/bin/sh\necho \"scontrol $*\"\n");
    return shell(fmt::format("chmod +x bin/scontrol; echo \"PATH=$PWD/bin:$PATH CLGATE_OUT=$PWD/state "
                             "CLGATE_DEADLINE=120 {}\" >settings; "
                             "env -u PATH -u HOME CUDA_VISIBLE_DEVICES=1 SLURMD_NODENAME=n7 '{}slurm.sh' settings",
                             settings, recipes_),
                 on_node(setting));
  }

  /// NHC's `die` quotes its reason in this way.
  Finished nhc(const std::string& options, const Setting& setting = two_cards(), const std::string& before = "") {
    write("nhc", fmt::format(R"(die() {{ eval echo died: "'$2'"; }}; log() {{ :; }}; source '{}clgate.nhc'; {}
                                check_clgate --deadline 120 --out state {})",
                             recipes_, before, options));
    return shell("bash -f nhc", on_node(setting));
  }

  const std::string recipes_ = CLGATE_SOURCE_DIR "/ci/health/";
  /// Paced, since each is judged against the other and the host's speed varies.
  static Setting two_cards() { return {"fake-gpu+pace", {{"POCL_DEVICES", "pthread pthread"}}}; }
};
using AloneHealthCommand = HealthCommand;

TEST_F(HealthCommand, PassesASoundCardAndSaysWhatItCouldNotRead) {
  EXPECT_TRUE(ends(health(" --out state"), 0, {"healthy: 1 card\n", "reads at", "could not read: rows_remapped"}));
  EXPECT_TRUE(ends(validate("health-1", "state/health.json"), 0));
}

TEST_F(HealthCommand, WrongDataEitherWayAndACrashAreSick) {
  EXPECT_TRUE(
      ends(health("", {"fake-gpu+empty-read"}), 1, {"sick: 0000:f1:00.0: reading: data did not arrive; reset\n"}));
  EXPECT_TRUE(ends(health(" --out state", {"fake-gpu+empty-read"}), 1));
  EXPECT_TRUE(ends(health(" --out state"), 1, {"data did not arrive", "\n    since 2"}));
  EXPECT_TRUE(ends(health("", {"fake-gpu+empty-write"}), 1, {"sick: 0000:f1:00.0: writing: "}));
  EXPECT_TRUE(ends(health("", {"fake-gpu+crash:call=clEnqueueReadBuffer"}), 1, {"SIGSEGV in clEnqueueReadBuffer"}));
}

TEST_F(AloneHealthCommand, ReadsAtAThirdOfTheBaselineAreSick) {
  ASSERT_TRUE(ends(clgate("baseline update --filter '*.RateHolds/Pinned_16MiB'", {"fake-gpu+pace"}), 0));
  EXPECT_TRUE(ends(health("", {"fake-gpu+pace"}), 0));
  EXPECT_TRUE(
      ends(health("", {"fake-gpu+pace+slow-read:percent=67"}), 1, {"sick: 0000:f1:00.0: reads at ", "baseline"}));
}

TEST_F(AloneHealthCommand, AMissingCardIsSickUntilItIsBack) {
  EXPECT_TRUE(ends(health(" --expect-devices 2"), 1, {"sick: found 1 of 2 cards; reboot\nFake GPU"}));
  EXPECT_TRUE(ends(health(" --out state", two_cards()), 0, {"healthy: 2 cards"}));
  EXPECT_TRUE(ends(health(" --out state --device f1:00.0", two_cards()), 0, {"healthy: 1 card"}));
  for (int run = 0; run < 2; ++run)
    EXPECT_TRUE(ends(health(" --out state"), 1, {"sick: 0000:f2:00.0: the card has vanished; reboot\n"}));
  EXPECT_TRUE(ends(health(" --out state", two_cards()), 0));
}

TEST_F(HealthCommand, ReadsTheStoredFormatOfEachRelease) {
  write("state/health.json", os::read_file(CLGATE_SOURCE_DIR "/tests/fixtures/health-1/health.json"));
  EXPECT_TRUE(ends(health(" --out state"), 1, {"sick: 0000:00:06.0: the card has vanished; reboot\n"}));
}

TEST_F(HealthCommand, ACardInUseGetsNoTransfers) {
  Started holder = start("run --timeout 300" + kOnlySmall, {"fake-gpu+hang"});
  holder.wait_for_fault("hang");
  EXPECT_TRUE(ends(health("", {"fake-gpu+empty-read"}), 0, {"healthy: 1 card, 1 busy\n", "in use by process"}));
}

TEST_F(AloneHealthCommand, AHangEndsAtTheDeadlineAndIsSickOnlyInACommand) {
  EXPECT_TRUE(ends(health("", {"hang:call=clGetDeviceIDs"}, 2), 2, {"cannot tell: the driver did not list"}));
  EXPECT_TRUE(ends(health("", {"hang:call=clCreateContext"}, 2), 2, {"cannot tell: "}));
  EXPECT_TRUE(ends(health("", {"hang:call=clEnqueueReadBuffer"}, 10), 1, {"hang in clEnqueueReadBuffer"}));
  EXPECT_TRUE(ends(health("", {"fake-gpu+pace:us=2000000"}, 10), 1, {"its transfers are not done after"}));
  wait_until([&] { return processes().empty(); }, "the end of the workers");
}

TEST_F(HealthCommand, TroubleOfItsOwnIsNeverSick) {
  write("state/health.json", "{\"format\":1,\"ho");
  EXPECT_TRUE(ends(health(" --out state"), 0, {"note: state/health.json"}));
  EXPECT_EQ(read("state/health.json.damaged"), "{\"format\":1,\"ho");
  EXPECT_TRUE(ends(health(" --out state/health.json/below"), 2, {"cannot tell: cannot create the folder"}));
  EXPECT_TRUE(ends(health(" --device absent"), 2, {"cannot tell: --device absent matches no device"}));
  EXPECT_TRUE(ends(health(" --prometheus absent/clgate.prom"), 2, {"cannot tell: cannot write absent/clgate.prom"}));
  EXPECT_TRUE(ends(health(" --prometheus absent/clgate.prom", {"empty-read"}), 1));
}

TEST_F(HealthCommand, ADriversTextStaysTextInTheMetrics) {
  EXPECT_TRUE(ends(health(" --prometheus clgate.prom", {"fake-gpu:name=a\"b\\c\nd"}), 0));
  EXPECT_THAT(read("clgate.prom"),
              testing::AllOf(HasSubstr("\nclgate_health_status 0\n"), HasSubstr(R"(name="a\"b\\c d")")));
}

TEST_F(AloneHealthCommand, TheRecipesDrainASickNodeAndKeepItDrained) {
  for (const Finished& run : {slurm(""), slurm("CLGATE_DEVICE=absent"), nhc(""), nhc("--device absent")}) {
    EXPECT_TRUE(ends(run, 0));
    EXPECT_EQ(run.out, "");
  }
  write("node/nvml/uncorrected", "2");
  EXPECT_TRUE(ends(health(" --out state --prometheus clgate.prom", two_cards()), 1));
  EXPECT_THAT(read("clgate.prom"), testing::AllOf(HasSubstr("\nclgate_health_remedy{remedy=\"reset\"} 1\n"),
                                                  HasSubstr("{card=\"0000:f1:00.0\",remedy=\"reset\"} 0\n")));
  const std::string reason = "clgate sick: 0000:f2:00.0: ecc_uncorrected grew by 2 to 2; reset\n";
  EXPECT_TRUE(ends(slurm("CLGATE_CLEAR=gpu"), 1, {"scontrol update NodeName=n7 State=DRAIN Reason=" + reason}));
  EXPECT_TRUE(ends(nhc(""), 1, {"died: " + reason}));
  EXPECT_TRUE(ends(validate("health-1", "state/health.json"), 0));
  EXPECT_TRUE(ends(clgate("health --clear f2:00.0"), 2, {"--clear needs --out"}));
  EXPECT_TRUE(ends(health(" --out state --clear f2:00.0", two_cards()), 0, {"note: cleared: ecc_uncorrected grew"}));
  EXPECT_TRUE(ends(nhc(""), 0));
}

TEST_F(HealthCommand, ARecipeThatCannotStartClgateFailsTheNode) {
  EXPECT_TRUE(ends(slurm("CLGATE_EXPECT_DEVICES=many", {}), 1, {"State=DRAIN Reason=clgate did not run: "}));
  EXPECT_TRUE(ends(nhc("--expect-devices \"it's\"", {}), 1, {"died: clgate did not run: ", "a whole number"}));
  EXPECT_TRUE(ends(nhc("", {}, "clgate() { /absent/clgate; }"), 1, {"died: clgate did not run: "}));
}

TEST_F(AloneHealthCommand, CallersThatOverlapOrAreKilledLoseNoError) {
  ASSERT_TRUE(ends(health(" --out state", two_cards()), 0));
  write("node/nvml/uncorrected", "1");
  write("node/dev/kmsg", "4,7,1000,-;NVRM: Xid (PCI:0000:f1:00): 95, pid=1\n");
  EXPECT_TRUE(ends(shell("exec clgate health --deadline 120 --out state", on_node({}, " " CLGATE_KILLER)), 137));
  std::vector<Started> callers;
  callers.reserve(4);
  for (int caller = 0; caller < 4; ++caller)
    callers.push_back(start("health --deadline 120 --out state", on_node(two_cards())));
  for (Started& caller : callers)
    EXPECT_TRUE(ends(caller.wait(), 1, {"sick: Xid 95", "sick: ecc_uncorrected grew by 1"}));
  EXPECT_EQ(shell("ls -A state").out, "health.json\n");
}

TEST_F(AloneHealthCommand, TheBusAndTheLogAreReadThoughNvmlHangs) {
  for (const auto& [file, text] : {std::pair("vendor", "0x10de"), std::pair("class", "0x030200")})
    write(os::Path("node/sys/bus/pci/devices/0000:f2:00.0") / file, text);
  EXPECT_TRUE(ends(health(), 1, {"sick: 0000:f2:00.0: it is on the bus, but has no kernel driver; reboot\n"}));
  write("node/nvml/status", "15");
  EXPECT_TRUE(ends(health("", two_cards()), 1, {"sick: 0000:f2:00.0: NVML says that it has fallen off the bus"}));
  write("node/nvml/hangs", "1");
  std::string log = "4,0,1000,-;NVRM: Xid (PCI:0000:f2:00): 119, pid=1\n";
  for (int record = 1; record < 5000; ++record)
    log += fmt::format("4,{},1000,-;NVRM: Xid (PCI:0000:f2:00): 13, pid=1\n", record);
  write("node/dev/kmsg", log);
  EXPECT_TRUE(ends(health("", {}, 5), 1, {"sick: 0000:f2:00.0: Xid 119"}));
}

TEST_F(HealthCommand, ABaselineThatIsNamedMustBeUsable) {
  EXPECT_TRUE(ends(health(" --baselines mistyped"), 2, {"there is no baseline of this device", "mistyped"}));
  ASSERT_TRUE(ends(
      clgate("baseline update --host-class one --filter 'Readback.RateHolds/Pinned_16MiB'", {"fake-gpu+pace"}), 0));
  EXPECT_TRUE(ends(health(" --baselines baselines"), 2, {"the baseline is of another host class", "it has one"}));
  EXPECT_TRUE(ends(health(), 0, {"note: the baseline is of another host class"}));
  EXPECT_THAT(health(" --baselines baselines --host-class one").out,
              HasSubstr("cannot tell: the baseline lacks Upload"));
}

}  // namespace
}  // namespace clgate::test
