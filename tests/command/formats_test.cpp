// Files that every later version must open.

#include <fmt/format.h>

#include "baseline/format.hpp"
#include "command/fixture.hpp"
#include "model/document.hpp"

namespace clgate::test {
namespace {

const os::Path kFormat1 = CLGATE_SOURCE_DIR "/tests/fixtures/format-1";
const os::Path kFormat2 = CLGATE_SOURCE_DIR "/tests/fixtures/format-2";
const os::Path kFormat3 = CLGATE_SOURCE_DIR "/tests/fixtures/format-3";

void add_losses(const model::Node& old, const rapidjson::Value* now, const std::string& place,
                std::vector<std::string>& places) {
  const auto step = [&](const model::Node& part, const std::string& name) {
    const rapidjson::Value* kept = nullptr;
    if (now->IsArray() && part.index < now->Size()) kept = &(*now)[static_cast<unsigned>(part.index)];
    for (const auto& member : model::Node{old.document, *now}.members()) {
      if (model::Node::text_of(member.name) == name) kept = &member.value;
    }
    add_losses(part, kept, fmt::format("{}/{}", place, name), places);
  };
  if (now == nullptr || now->GetType() != old.json.GetType()) return places.push_back(place);
  for (const auto& member : old.members()) step(old.child(member), member.name.GetString());
  for (unsigned index = 0; old.json.IsArray() && index < old.json.Size(); ++index)
    step({.document = old.document, .json = old.json[index], .index = index}, std::to_string(index));
  if (now->IsNumber() ? now->GetDouble() != old.json.GetDouble()
                      : now->IsString() && model::Node::text_of(*now) != model::Node::text_of(old.json))
    places.push_back(place);
}

/// Where `now` has lost or changed something that `old` held.
std::vector<std::string> losses(const std::string& old, const std::string& now) {
  const model::Document before(old, "old", model::UnknownKeys::ignored);
  const model::Document after(now, "now", model::UnknownKeys::ignored);
  std::vector<std::string> places;
  add_losses(before.root(), &after.root().json, "", places);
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

TEST_F(Format1, BaselineNeedsNoEntryForWhatItsReleaseLeftOut) {
  write(kBaselineFile, os::read_file(kFormat1 / kBaselineFile));
  const auto run = [&](const char* host_class, const char* check) {
    return clgate(
        fmt::format("run --host-class {} --filter 'SubBuffer.OverlappingCopyIsRefused:{}'", host_class, check));
  };
  const char* recorded = "authenticamd-25-1-2cores";

  EXPECT_TRUE(ends(run(recorded, "Regression.MigrationCopiesItsList"), 0, {"1 skipped: no baseline"}));
  EXPECT_TRUE(ends(run(recorded, "Image.RateHolds/ReadImage_1MiB"), 0, {"1 skipped: no baseline"}));
  EXPECT_TRUE(ends(run("another", "Fill.LatencyHolds/1KiB"), 2, {"has no rates of the host class another"}));
}

TEST_F(Format1, AHangThatItPutDownToTheWrongCallStaysKnown) {
  const std::string id = "Ordering.ReaderWaitsForList/Map_Events2";
  const char* entry = R"({reason: "maps hang", signature: "hang in clSetUserEventStatus"})";
  write(
      kBaselineFile,
      shell(fmt::format("jq '.known_failures[\"{}\"] = {}' '{}'", id, entry, (kFormat1 / kBaselineFile).string())).out);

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

  EXPECT_TRUE(ends(clgate("run" + selection, {"pace:on=kernel,us=100000"}), 1, {note}));

  ASSERT_TRUE(ends(clgate("baseline update" + selection), 0));
  EXPECT_THAT(clgate("run" + selection).out, Not(HasSubstr(note)));
}

TEST_F(Format1, ResultsOpenWhole) {
  const os::Path file = kFormat1 / "results.json";
  samples::write_results(path("again.json"), fleet::read_results(file));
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
  samples::write_results(path("again.json"), fleet::read_results(file));
  EXPECT_THAT(losses(os::read_file(file), read("again.json")), IsEmpty());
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
  samples::write_results(path("again.json"), fleet::read_results(kFormat3 / "results.json"));
  EXPECT_THAT(losses(os::read_file(kFormat3 / "results.json"), read("again.json")), IsEmpty());
  EXPECT_TRUE(ends(validate("results-1", kFormat3 / "results.json"), 0));
  const auto exported = [&](const char* format) {
    return clgate(fmt::format("export '{}' --format {}", (kFormat3 / "results.json").string(), format));
  };
  EXPECT_TRUE(ends(exported("bencher"), 0, {R"("percent")"}));
  EXPECT_TRUE(ends(exported("benchmark-action"), 0, {R"("%")"}));
}

}  // namespace
}  // namespace clgate::test
