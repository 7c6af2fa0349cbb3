// Two drivers in one run. Both are PoCL: the fault layer tells the sides apart by their folders.

#include "command/fixture.hpp"

namespace clgate::test {
namespace {

class Against : public CommandTest {
 protected:
  void SetUp() override {
    for (const char* side : {"old", "new"}) build_driver(side, side);
  }

  Finished against(const std::string& options, const std::string& faults = "") {
    return clgate(fmt::format("run --icd new{0} --against old{0}{1}", kLibrary, options), {faults});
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
  EXPECT_THAT(check(kSmall).rerun, HasSubstr("--against old" + kLibrary));
  EXPECT_TRUE(ends(against(kOnlySmall, "stale-map:driver=/old/"), 0, {"fixed 1", "FIXED"}));
  EXPECT_TRUE(ends(against(kBoth, "stale-map:max=1K"), 0, {"1 known failure"}));
  EXPECT_TRUE(ends(against(" --filter Query.CountsFollow/Buffer", "map-count-zero:driver=/new/"), 1, {"changed 1"}));
}

TEST_F(Against, AnOldSideWithoutADeviceIsNoVerdict) {
  EXPECT_TRUE(ends(clgate("run --against ./absent.so" + kOnlySmall), 2, {"--against", "absent.so"}));
}

TEST_F(Against, TakesPrefixesThatHoldTheirDrivers) {
  for (const std::string side : {"old", "new"})
    write(side + "/etc/OpenCL/vendors/my.icd", path(side + kLibrary).string());
  EXPECT_TRUE(ends(clgate("run --icd new --against old/" + kOnlySmall), 0, {"same version, but another build"}));
  EXPECT_THAT(device().device.library, HasSubstr("new" + kLibrary));

  for (const std::string& elsewhere : {path("new" + kLibrary).string(), os::read_file(CLGATE_POCL_ICD)}) {
    write("old/etc/OpenCL/vendors/my.icd", elsewhere);
    for (const char* options : {"--icd new --against old", "--icd old"})
      EXPECT_TRUE(ends(clgate(std::string("run --no-strict ") + options + kOnlySmall), 2, {"outside that prefix"}));
  }
}

TEST_F(Against, RefusesOneDriverOnBothSides) {
  create_directory_symlink(path("new"), path("link"));
  EXPECT_TRUE(ends(clgate(fmt::format("run --no-strict --icd new{0} --against link{0}{1}", kLibrary, kOnlySmall)), 2,
                   {"both sides load"}));
  build_driver("old", "new");
  EXPECT_TRUE(ends(against(kOnlySmall), 2, {"are one build"}));
  EXPECT_TRUE(ends(against(kOnlySmall + " --no-strict"), 0));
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
