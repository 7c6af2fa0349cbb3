// What leads from a red line to its cause.

#include "command/fixture.hpp"

namespace clgate::test {
namespace {

class Debugging : public CommandTest {
 protected:
  std::string file_of(const std::string& id, const std::string& extension) const {
    for (const std::string& file : check(id).files) {
      if (file.ends_with(extension)) return read("clgate-results/" + file);
    }
    return "";
  }
};

TEST_F(Debugging, AFailureNamesTheCallItsArgumentsAndBothResults) {
  EXPECT_TRUE(ends(clgate("run --filter SubBuffer.RangeBeyondEndIsRefused/Read", {"range-clamped"}), 1,
                   {"clEnqueueReadBuffer(source: sub-buffer of ", ") returned CL_SUCCESS, not CL_INVALID_VALUE"}));
  EXPECT_TRUE(ends(clgate("run --filter Image.MapUpdatesUserMemory/2D37x19", {"unmap-fails"}), 1,
                   {"clEnqueueUnmapMemObject(", ", not CL_SUCCESS"}));
}

TEST_F(Debugging, AnObjectThatIsNeverDestroyedNamesARefusedRelease) {
  EXPECT_TRUE(ends(clgate("run --filter Callback.ReleasesObjects/Copy", {"callback-cannot-call"}), 1,
                   {"the driver refused clReleaseMemObject("}));
}

TEST_F(Debugging, OnlyARedCheckKeepsTheDriversOutputAndItsSecondTryIsTraced) {
  EXPECT_TRUE(ends(clgate("run --env POCL_DEBUG=all" + kBoth, {"stale-map:max=1K"}), 1, {"see: logs/"}));
  EXPECT_THAT(file_of(kSmall, ".log"), HasSubstr("POCL: in fn"));
  EXPECT_THAT(file_of(kSmall, ".trace"), testing::ContainsRegex("clEnqueueMapBuffer\\(.*size: 251"));
  EXPECT_THAT(check(kLarge).files, IsEmpty());
  EXPECT_TRUE(ends(clgate("run" + kOnlySmall), 0));
  EXPECT_FALSE(exists(path("clgate-results/logs")));
}

TEST_F(Debugging, TraceWritesTheCallsOfAGreenCheck) {
  EXPECT_TRUE(ends(clgate("run --trace" + kBoth), 0));
  EXPECT_THAT(file_of(kLarge, ".trace"), HasSubstr("clEnqueueUnmapMemObject returned CL_SUCCESS"));
  EXPECT_THAT(file_of(kLarge, ".trace"), Not(HasSubstr("size: 251,")));
}

TEST_F(Debugging, ATraceNamesTheFormatOfAnImage) {
  const std::string id = "Image.MapUpdatesUserMemory/2D37x19";
  EXPECT_TRUE(ends(clgate("run --trace --filter " + id), 0));
  EXPECT_THAT(file_of(id, ".trace"), HasSubstr("format: {CL_RGBA, CL_UNSIGNED_INT8}"));
}

TEST_F(Debugging, ACrashAnAbortAndAHangHaveABacktraceIntoTheDriver) {
  for (const char* fault : {"crash", "abort", "hang"}) {
    EXPECT_TRUE(ends(clgate("run --timeout 10" + kOnlySmall, {fault}), 1, {"backtrace:", "(libclgate-faults.so+0x"}));
    EXPECT_THAT(file_of(kSmall, ".log"), testing::AllOf(HasSubstr("the main one"), HasSubstr("(clgate-suites+")))
        << fault;
  }
}

TEST_F(Debugging, ARerunLineNeedsNothingFromTheEnvironment) {
  ASSERT_TRUE(ends(shell("cc -shared -fPIC -DBROKEN -o broken.so '" CLGATE_SOURCE_DIR
                         "/tests/packaging/driver.c' -Wl,--no-as-needed -l:libpocl.so.2"),
                   0));
  write("vendors/broken.icd", path("broken.so").string());
  EXPECT_TRUE(ends(
      clgate("run --filter " + kLarge, {.variables = {{"OCL_ICD_VENDORS", path("vendors")}, {"POCL_DEBUG", "err"}}}),
      1));
  const std::string rerun = check(kLarge).rerun;
  EXPECT_THAT(rerun, HasSubstr("--env 'POCL_DEBUG=err'"));
  EXPECT_TRUE(ends(shell(rerun), 1, {"FAIL " + kLarge}));
}

TEST_F(Debugging, TheRerunLineOfAComparisonReproducesItWithoutABaseline) {
  const std::string trait = " --filter 'Visibility.MapCopies/*'";
  const Setting changed{"map-hides-host-memory"};
  clgate("run --out old" + trait);
  clgate("run --out new" + trait, changed);
  EXPECT_TRUE(ends(clgate("compare --strict old new --out clgate-results"), 1));
  const std::vector<model::CheckResult> checks = device().checks;
  const auto red = std::ranges::find_if(checks, [](const auto& one) { return !one.rerun.empty(); });
  ASSERT_NE(red, checks.end());
  EXPECT_TRUE(ends(shell(red->rerun, changed), 1, {"changed 1"}));
  EXPECT_TRUE(ends(shell(red->rerun), 0));
}

TEST_F(Debugging, EveryOpenClFunctionOfTheWorkerIsTraced) {
  const Finished untraced = shell(
      "nm -D --undefined-only \"$(command -v clgate-suites)\" | grep -o '\\bcl[A-Z][A-Za-z0-9]*' >imported && "
      "for call in $(cat imported); do grep -q \"($call)\" "
      "\"$(dirname \"$(command -v clgate-suites)\")/../harness/device/traced_calls.inc\" || echo $call; done");
  EXPECT_TRUE(ends(untraced, 0));
  EXPECT_EQ(untraced.out, "");
}

TEST_F(Debugging, ExportNamesItsFormatsAndSaysWhenThereIsNoRate) {
  EXPECT_TRUE(ends(clgate("run" + kOnlySmall), 0));
  EXPECT_TRUE(ends(clgate("export clgate-results --format xml"), 2, {"csv, benchmark-action, bencher"}));
  EXPECT_TRUE(ends(clgate("export clgate-results --format CSV"), 3, {"no rate"}));
  EXPECT_TRUE(ends(clgate("export '" CLGATE_SOURCE_DIR "/tests/fixtures/format-1' --format csv"), 0, {"[GB/s]"}));
}

}  // namespace
}  // namespace clgate::test
