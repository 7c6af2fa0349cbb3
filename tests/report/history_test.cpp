// Exports, and the plots of a card over time.

#include <gmock/gmock.h>
#include <rapidjson/pointer.h>

#include "fleet/merger.hpp"
#include "model/document.hpp"
#include "report/exports.hpp"
#include "report/formats.hpp"
#include "support/samples.hpp"

namespace clgate::report {
namespace {

/// Reads of 1 and 4 MiB at `speed` and four times that, and a latency of 20 us.
model::HostRun run_on_day(int day, double speed, const std::string& driver = "550.54") {
  model::CheckResult latency = samples::rate("read", 1024, 20);
  latency.observation.measurement->unit = model::Unit::microseconds;
  model::HostRun run = samples::run("node1", {samples::card({latency, samples::rate("read", samples::kMiB, speed),
                                                             samples::rate("read", 4 * samples::kMiB, 4 * speed)})});
  run.started = fmt::format("2026-01-{:02}T12:00:00Z", day);
  run.devices[0].device.driver_version = driver;
  return run;
}

struct Exported {
  std::string text;
  std::vector<std::string> notes;
};

Exported export_rates(const std::vector<model::HostRun>& runs, ExportFormat format) {
  Export all;
  for (const model::HostRun& run : runs) all.add(run);
  Exported exported;
  exported.notes = all.write(format, [&](const std::string& piece) { exported.text += piece; });
  return exported;
}

/// The value at a JSON pointer, as JSON.
std::string value_at(const char* pointer, const std::string& text) {
  const model::Document document(text, "text", model::UnknownKeys::ignored);
  const rapidjson::Value* value = rapidjson::Pointer(pointer).Get(document.root().json);
  return value == nullptr ? "" : model::to_line(*value);
}

std::string page_of(std::vector<model::HostRun> runs) {
  fleet::Merger merger;
  merger.add({std::move(runs)});
  const fleet::Merged merged = merger.finish();
  return html_report(Overview(merged.results, merged.trends));
}

TEST(Export, CsvHasARowForEachRunInOrderOfTime) {
  const Exported csv = export_rates({run_on_day(2, 5, "=1+1, \"x\"\n"), run_on_day(1, 10)}, ExportFormat::csv);
  EXPECT_EQ(csv.text,
            "time,host,device,card,driver,Readback [GB/s],Transfer.RateHolds/read_1KiB [us],"
            "Transfer.RateHolds/read_1MiB [GB/s],Transfer.RateHolds/read_4MiB [GB/s]\n"
            "2026-01-01T12:00:00Z,node1,Acme GPU 9,0000:17:00.0,550.54,20,20,10,40\n"
            "2026-01-02T12:00:00Z,node1,Acme GPU 9,0000:17:00.0,\"'=1+1, \"\"x\"\"\",10,20,5,20\n");
  EXPECT_THAT(csv.notes, testing::IsEmpty());
}

TEST(Export, CsvSaysWhenCellsAreEmpty) {
  model::HostRun shorter = run_on_day(2, 5);
  shorter.devices[0].checks.erase(shorter.devices[0].checks.begin());
  EXPECT_THAT(export_rates({run_on_day(1, 10), shorter}, ExportFormat::csv).notes,
              testing::ElementsAre(testing::StartsWith("1 column has empty cells")));
}

TEST(Export, ACurveHasOneNameAndOneValueInEveryProfile) {
  model::HostRun deep = run_on_day(2, 10);
  deep.devices[0].checks.push_back(samples::rate("read", 256 * samples::kMiB, 90));
  deep.devices[0].checks.back().info.profile = model::Profile::deep;
  for (const model::HostRun& run : {run_on_day(1, 10), deep})
    EXPECT_EQ(value_at("/Readback/bandwidth/value", export_rates({run}, ExportFormat::bencher).text), "20");
}

TEST(Export, CsvSaysWhenAFilterLeftOutRatesOfACurve) {
  model::HostRun filtered = run_on_day(2, 10);
  filtered.devices[0].checks.pop_back();
  EXPECT_THAT(export_rates({run_on_day(1, 10), filtered}, ExportFormat::csv).notes,
              testing::Contains("1 curve is not the mean of the same rates in every run"));
}

TEST(Export, TheActionGetsTheLatestRunInOneDirection) {
  const Exported exported = export_rates({run_on_day(2, 5), run_on_day(1, 10)}, ExportFormat::benchmark_action);
  EXPECT_EQ(value_at("/0/name", exported.text), R"("Readback")");
  EXPECT_EQ(value_at("/0/value", exported.text), "10");
  EXPECT_EQ(value_at("/1/unit", exported.text), R"("operations/s")");
  EXPECT_EQ(value_at("/1/value", exported.text), "50000");
  EXPECT_NE(value_at("/3", exported.text), "");
  EXPECT_EQ(value_at("/4", exported.text), "");
  EXPECT_THAT(exported.notes, testing::SizeIs(1));
}

TEST(Export, BencherGetsNanosecondsAndANameForEachCard) {
  model::HostRun other = run_on_day(1, 5);
  other.host = "node2";
  const std::string text = export_rates({run_on_day(1, 10), other}, ExportFormat::bencher).text;
  EXPECT_EQ(value_at("/node1 0000:17:00.0: Transfer.RateHolds~1read_1KiB/latency/value", text), "20000");
  EXPECT_EQ(value_at("/node2 0000:17:00.0: Transfer.RateHolds~1read_1MiB/bandwidth/value", text), "5");
}

TEST(History, PlotsEachRunOfACardAndMarksTheDriverChange) {
  const std::string page = page_of({run_on_day(9, 5, "<b>560"), run_on_day(1, 10), run_on_day(5, 11)});
  for (const char* text : {"<h2>History</h2>", "2026-01-05T12:00:00Z: 22.0 GB/s, driver 550.54",
                           ">driver &lt;b&gt;560</text>", "<polyline points=\"50.0,66.8 243.0,51.3 436.0,144.4 \""})
    EXPECT_THAT(page, testing::HasSubstr(text));
  EXPECT_THAT(page, testing::Not(testing::HasSubstr(">driver 550.54</text>")));
}

TEST(History, NeedsTwoRunsOfOneCard) {
  model::HostRun other = run_on_day(2, 5);
  other.host = "node2";
  EXPECT_THAT(page_of({run_on_day(1, 10), other}), testing::Not(testing::HasSubstr("<h2>History</h2>")));
}

}  // namespace
}  // namespace clgate::report
