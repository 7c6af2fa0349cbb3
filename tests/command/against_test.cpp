// Two drivers in one run. Both are PoCL: the fault layer tells the sides apart by a link to its folder.

#include "command/fixture.hpp"

namespace clgate::test {
namespace {

class Against : public CommandTest {
 protected:
  void SetUp() override {
    ASSERT_TRUE(ends(shell("folder=$(dirname \"$(clgate devices --json | jq -r '.devices[0].library')\") && "
                           "ln -s $folder old && ln -s $folder new"),
                     0));
  }

  Finished against(const std::string& options, const std::string& faults = "") {
    return clgate("run --strict --icd new/libpocl.so.2 --against old/libpocl.so.2" + options, {faults});
  }
};
using AloneAgainst = Against;

TEST_F(Against, NeedsNoBaselineAndWritesNone) {
  EXPECT_TRUE(ends(against(kOnlySmall + ":Visibility.MapCopies/Default"), 0, {"2 passed"}));
  EXPECT_FALSE(exists(path("baselines")));
  EXPECT_TRUE(ends(validate("results-1", "clgate-results/results.json"), 0));
}

TEST_F(Against, TellsWhatBrokeWhatWasFixedAndWhatChanged) {
  EXPECT_TRUE(ends(against(kOnlySmall, "stale-map:driver=/new/"), 1, {"broke 1 thing, fixed 0", "FAIL " + kSmall}));
  EXPECT_THAT(check(kSmall).rerun, HasSubstr("--against old/libpocl.so.2"));
  EXPECT_TRUE(ends(against(kOnlySmall, "stale-map:driver=/old/"), 0, {"fixed 1", "FIXED"}));
  EXPECT_TRUE(ends(against(kBoth, "stale-map:max=1K"), 0, {"1 known failure"}));
  EXPECT_TRUE(ends(against(" --filter Query.CountsFollow/Buffer", "map-count-zero:driver=/new/"), 1, {"changed 1"}));
}

TEST_F(Against, AnOldSideWithoutADeviceIsNoVerdict) {
  EXPECT_TRUE(ends(clgate("run --against ./absent.so" + kOnlySmall), 2, {"--against", "absent.so"}));
}

TEST_F(Against, TakesAnInstallationPrefix) {
  write("prefix/etc/OpenCL/vendors/my.icd", path("old/libpocl.so.2").string() + "\n");
  EXPECT_TRUE(ends(clgate("run --icd prefix --against prefix/" + kOnlySmall), 0));
  EXPECT_THAT(device().device.library, HasSubstr("old/libpocl.so.2"));
}

TEST_F(AloneAgainst, SlowerReadsFailOnTheirPairs) {
  const std::string id = "Readback.RateHolds/Pinned_4MiB";
  const std::string options = " --filter " + id + " --tolerance 20";
  EXPECT_TRUE(ends(against(options, "pace+slow-read:percent=60,driver=/new/"), 1, {"slower"}));
  const model::Measurement measured = check(id).observation.measurement.value();
  EXPECT_EQ(measured.against.size(), measured.samples.size());
  EXPECT_TRUE(ends(against(options, "pace+slow-read:percent=60,driver=/old/"), 0));
}

}  // namespace
}  // namespace clgate::test
