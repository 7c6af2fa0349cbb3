// Files that every later version must open.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "baseline/format.hpp"
#include "command/fixture.hpp"
#include "model/results_file.hpp"

namespace clgate::test {
namespace {

const os::Path kFormat1 = CLGATE_SOURCE_DIR "/tests/fixtures/format-1";
const os::Path kFormat2 = CLGATE_SOURCE_DIR "/tests/fixtures/format-2";
const os::Path kFormat3 = CLGATE_SOURCE_DIR "/tests/fixtures/format-3";

/// Where `now` has lost or changed something that `old` held.
std::vector<std::string> losses(const std::string& old, const std::string& now) {
  std::vector<std::string> places;
  for (const auto& step : nlohmann::json::diff(nlohmann::json::parse(old), nlohmann::json::parse(now))) {
    if (step["op"] != "add") places.push_back(step["path"]);
  }
  return places;
}

using Format1 = CommandTest;

TEST_F(Format1, BaselineOpensWhole) {
  const os::Path file = kFormat1 / kBaselineFile;
  EXPECT_THAT(losses(os::read_file(file), to_text(baseline::load_file(file))), testing::ElementsAre("/format"));
  EXPECT_TRUE(ends(validate("baseline-1", file), 0));
  EXPECT_TRUE(ends(clgate(fmt::format("baseline check --baselines '{}'", file.parent_path().string())), 0));
  EXPECT_TRUE(ends(clgate(fmt::format("baseline show --baselines '{}'", file.parent_path().string())), 0,
                   {"known failure Visibility.", "lazy by", "GB/s", "tolerance 15%", "note: "}));
}

TEST_F(Format1, BaselineStillJudgesAndIsRewrittenOnlyByAChange) {
  const std::string old = os::read_file(kFormat1 / kBaselineFile);
  write(kBaselineFile, old);
  EXPECT_TRUE(ends(clgate("run --host-class authenticamd-25-1-2cores --filter Readback.LatencyHolds/Pinned_1KiB",
                          {"call-overhead:us=20000"}),
                   1, {"baseline 23.4 us"}));
  EXPECT_EQ(read(kBaselineFile), old);

  EXPECT_TRUE(ends(clgate("baseline update --from clgate-results --host-class another"), 0));
  EXPECT_THAT(losses(old, read(kBaselineFile)),
              testing::IsSubsetOf({"/format", "/name", "/driver"}));  // the last two are this machine's now
  EXPECT_TRUE(ends(validate("baseline-3", kBaselineFile), 0));
}

TEST_F(Format1, BaselineOfAFilteredUpdateNeedsOnlyTheChecksOfItsRelease) {
  write(kBaselineFile, os::read_file(kFormat1 / kBaselineFile));
  ASSERT_THAT(read(kBaselineFile), Not(HasSubstr("complete_for")));
  const auto strict = [&](const char* host_class, const char* check) {
    return clgate(fmt::format("run --strict --host-class {} --filter 'SubBuffer.OverlappingCopyIsRefused:{}'",
                              host_class, check));
  };
  const char* recorded = "authenticamd-25-1-2cores";

  EXPECT_TRUE(ends(strict(recorded, "Regression.MigrationCopiesItsList"), 0, {"1 skipped: no baseline"}));
  EXPECT_TRUE(ends(strict(recorded, "Allocation.Moment/CopyHostPtr_Map"), 1, {"has no entry for it"}));
  for (const char* host_class : {recorded, "another"}) {
    EXPECT_TRUE(ends(strict(host_class, "Image.RateHolds/ReadImage_1MiB"), 0, {"1 skipped: no baseline"}));
    EXPECT_TRUE(ends(strict(host_class, "Fill.LatencyHolds/1KiB"), 1, {"--strict requires"}));
  }
}

TEST_F(Format1, AHangThatItPutDownToTheWrongCallStaysKnown) {
  const std::string id = "Ordering.ReaderWaitsForList/Map_Events2";
  auto old = nlohmann::json::parse(os::read_file(kFormat1 / kBaselineFile));
  old["known_failures"][id] = {{"reason", "maps hang"}, {"signature", "hang in clSetUserEventStatus"}};
  write(kBaselineFile, old.dump());

  EXPECT_TRUE(
      ends(clgate("run --timeout 2 --filter SubBuffer.OverlappingCopyIsRefused:" + id, {"map-hangs-on-wait-list"}), 0,
           {"1 known failure"}));
  EXPECT_EQ(check(id).observation.signature, "hang in clEnqueueMapBuffer");
}

TEST_F(Format1, AKernelIsJudgedWithoutItsWitnessUntilAnUpdateRenewsIt) {
  write(kBaselineFile, os::read_file(kFormat1 / "../reference-1.0.0/portable-computing-language_cpu.json"));
  const std::string id = "KernelMemory.Read/Default_8MiB";
  const std::string selection = " --host-class reference-epyc-2cores --filter " + id;
  const char* note = "lacks today's witness for 1 rate";

  EXPECT_TRUE(ends(clgate("run" + selection, {"pace:on=kernel,us=100000"}), 1, {note, "1.0.0 also measured"}));

  ASSERT_TRUE(ends(clgate("baseline update" + selection), 0));
  EXPECT_THAT(clgate("run" + selection).out, Not(HasSubstr(note)));
}

TEST_F(Format1, ResultsOpenWhole) {
  const os::Path file = kFormat1 / "results.json";
  model::write_results(path("again.json"), model::read_results(file));
  EXPECT_THAT(losses(os::read_file(file), read("again.json")), IsEmpty());
  EXPECT_THAT(read("again.json"), HasSubstr(R"("operation":"read")"));
  EXPECT_TRUE(ends(validate("results-1", file), 0));
  EXPECT_TRUE(ends(clgate(fmt::format("report '{}' --out clgate-results", file.string())), 1));
  expect_red_reports();
  EXPECT_TRUE(ends(clgate(fmt::format("baseline update --accept-failures old --from '{}'", file.string())), 0));
  EXPECT_TRUE(ends(validate("baseline-3", kBaselineFile), 0));
}

using Format2 = CommandTest;

TEST_F(Format2, BaselineOpensWhole) {
  const os::Path file = os::files_in(kFormat2 / "baselines", ".json").at(0);
  EXPECT_THAT(losses(os::read_file(file), to_text(baseline::load_file(file))), testing::ElementsAre("/format"));
  EXPECT_TRUE(ends(validate("baseline-2", file), 0));
  EXPECT_TRUE(ends(clgate(fmt::format("baseline show --baselines '{}'", file.parent_path().string())), 0,
                   {"overhead tolerance 60%", "card"}));
}

TEST_F(Format2, ResultsWithCurvesAndStoriesOpenWhole) {
  const os::Path file = kFormat2 / "results.json";
  model::write_results(path("again.json"), model::read_results(file));
  EXPECT_EQ(read("again.json"), os::read_file(file));
  EXPECT_TRUE(ends(validate("results-1", file), 0));
  EXPECT_TRUE(ends(clgate(fmt::format("report '{}' --out clgate-results", file.string())), 1,
                   {"FAIL Readback, pinned memory on "}));
  expect_red_reports();
}

TEST_F(Format2, BaselineStillJudgesAndOneUpdateAddsTheLinksWitness) {
  const std::string file = "baselines/portable-computing-language_fake-gpu-1000.json";
  write(file, os::read_file(kFormat2 / file));
  const std::string selection = " --host-class lab --filter Readback.RateHolds/Pinned_1MiB";
  const char* note = "lacks today's witness for 1 rate";

  EXPECT_TRUE(ends(clgate("run --strict" + selection, {"fake-gpu+pace:rate=0.02"}), 1, {note, "slower"}));

  ASSERT_TRUE(ends(clgate("baseline update --host-changed" + selection, {"fake-gpu+pace:rate=0.2"}), 0));
  EXPECT_THAT(read(file), HasSubstr("link_kernel"));
  EXPECT_TRUE(ends(validate("baseline-3", file), 0));
}

using Format3 = CommandTest;

TEST_F(Format3, BaselineAndResultsOpenWhole) {
  const os::Path file = os::files_in(kFormat3 / "baselines", ".json").at(0);
  EXPECT_EQ(to_text(baseline::load_file(file)), os::read_file(file));
  EXPECT_TRUE(ends(validate("baseline-3", file), 0));
  model::write_results(path("again.json"), model::read_results(kFormat3 / "results.json"));
  EXPECT_EQ(read("again.json"), os::read_file(kFormat3 / "results.json"));
  EXPECT_TRUE(ends(validate("results-1", kFormat3 / "results.json"), 0));
  const auto exported = [&](const char* format) {
    return clgate(fmt::format("export '{}' --format {}", (kFormat3 / "results.json").string(), format));
  };
  EXPECT_TRUE(ends(exported("bencher"), 0, {R"("percent")"}));
  EXPECT_TRUE(ends(exported("benchmark-action"), 0, {R"("%")"}));
}

}  // namespace
}  // namespace clgate::test
