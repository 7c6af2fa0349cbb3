#include "model/health.hpp"

#include <fmt/format.h>

#include "command/fixture.hpp"

namespace clgate::test {
namespace {

class HealthCommand : public CommandTest {
 protected:
  /// The deadline leaves room for a loaded machine.
  Finished health(const std::string& options = "", const Setting& setting = {"fake-gpu"}) {
    Finished run = clgate("health --deadline 120" + options, setting);
    EXPECT_LT(run.out.find('\n'), 80U) << run;
    return run;
  }

  const std::string recipes_ = CLGATE_SOURCE_DIR "/ci/health/";
  /// Paced, since each is judged against the other and the host's speed varies.
  const Setting two_cards_{"fake-gpu+pace", {{"POCL_DEVICES", "pthread pthread"}}};
};
using AloneHealthCommand = HealthCommand;

TEST_F(HealthCommand, PassesASoundCardAndSaysWhatItCouldNotRead) {
  EXPECT_TRUE(ends(health(" --out state"), 0, {"healthy: 1 card\n", "reads at", "could not read: ecc_uncorrected"}));
  EXPECT_TRUE(ends(validate("health-1", "state/health.json"), 0));
}

TEST_F(HealthCommand, WrongDataEitherWayAndACrashAreSick) {
  EXPECT_TRUE(ends(health("", {"fake-gpu+empty-read"}), 1, {"sick: 0000:f1:00.0: reading: data did not arrive\n"}));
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
  EXPECT_TRUE(ends(health(" --expect-devices 2"), 1, {"sick: found 1 of 2 cards\nFake GPU"}));
  EXPECT_TRUE(ends(health(" --out state", two_cards_), 0, {"healthy: 2 cards"}));
  EXPECT_TRUE(ends(health(" --out state --device f1:00.0", two_cards_), 0, {"healthy: 1 card"}));
  for (int run = 0; run < 2; ++run)
    EXPECT_TRUE(ends(health(" --out state"), 1, {"sick: 0000:f2:00.0: the card has vanished\n"}));
  EXPECT_TRUE(ends(health(" --out state", two_cards_), 0));
}

TEST_F(HealthCommand, ReadsTheStoredFormatOfEachRelease) {
  write("state/health.json", os::read_file(CLGATE_SOURCE_DIR "/tests/fixtures/health-1/health.json"));
  EXPECT_TRUE(ends(health(" --out state"), 1, {"sick: 0000:00:06.0: the card has vanished\n"}));
}

TEST_F(HealthCommand, ACardInUseGetsNoTransfers) {
  Started holder = start("run --timeout 300" + kOnlySmall, {"fake-gpu+hang"});
  holder.wait_for_fault("hang");
  EXPECT_TRUE(ends(health("", {"fake-gpu+empty-read"}), 0, {"healthy: 1 card, 1 busy\n", "in use by process"}));
}

TEST_F(AloneHealthCommand, AHangEndsAtTheDeadlineAndIsSickOnlyInACommand) {
  EXPECT_TRUE(
      ends(clgate("health --deadline 2", {"hang:call=clGetDeviceIDs"}), 2, {"cannot tell: the driver did not list"}));
  EXPECT_TRUE(ends(clgate("health --deadline 2", {"hang:call=clCreateContext"}), 2, {"cannot tell: "}));
  EXPECT_TRUE(
      ends(clgate("health --deadline 10", {"hang:call=clEnqueueReadBuffer"}), 1, {"hang in clEnqueueReadBuffer"}));
  wait_until([&] { return processes().empty(); }, "the end of the workers");
}

TEST_F(HealthCommand, TroubleOfItsOwnIsNeverSick) {
  write("state/health.json", "{\"format\":1,\"ho");
  EXPECT_TRUE(ends(health(" --out state"), 0, {"note: state/health.json"}));
  EXPECT_TRUE(ends(health(" --device absent"), 2, {"cannot tell: --device absent matches no device"}));
  EXPECT_TRUE(ends(health(" --prometheus absent/clgate.prom"), 2, {"cannot tell: cannot write absent/clgate.prom"}));
  EXPECT_TRUE(ends(health(" --prometheus absent/clgate.prom", {"empty-read"}), 1));
}

TEST_F(HealthCommand, ADriversTextStaysTextInTheMetrics) {
  EXPECT_TRUE(ends(health(" --prometheus clgate.prom", {"fake-gpu:name=a\"b\\c\nd"}), 0));
  EXPECT_THAT(read("clgate.prom"),
              testing::AllOf(HasSubstr("\nclgate_health_status 0\n"), HasSubstr(R"(name="a\"b\\c d")")));
}

TEST_F(HealthCommand, TheRecipesDrainOnlyASickNode) {
  write("bin/scontrol", "#!/bin/sh\necho \"scontrol $*\"\n");
  const auto slurm = [&](const std::string& setting) {
    return shell(fmt::format(
        "chmod +x bin/scontrol; echo \"PATH=$PWD/bin:$PATH CLGATE_OUT=$PWD/state CLGATE_DEADLINE=120 {}\" >settings; "
        "SLURMD_NODENAME=n7 '{}slurm.sh' settings",
        setting, recipes_));
  };
  const auto nhc = [&](const std::string& options) {
    return shell(
        fmt::format("bash -c 'die() {{ echo \"died: $2\"; }}; log() {{ :; }}; source \"$0\"; check_clgate --deadline "
                    "120 {}' '{}clgate.nhc'",
                    options, recipes_));
  };
  EXPECT_TRUE(ends(slurm("CLGATE_EXPECT_DEVICES=2"), 1,
                   {"scontrol update NodeName=n7 State=DRAIN Reason=clgate sick: found 1 of 2 cards\n"}));
  EXPECT_TRUE(ends(nhc("--expect-devices 2"), 1, {"died: clgate sick: found 1 of 2 cards\n"}));
  for (const Finished& run : {slurm(""), slurm("CLGATE_DEVICE=absent"), nhc(""), nhc("--device absent")}) {
    EXPECT_TRUE(ends(run, 0));
    EXPECT_EQ(run.out, "");
  }
}

}  // namespace
}  // namespace clgate::test
