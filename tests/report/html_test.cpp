// The grids and blocks of report.html as markup. browser/ tests what a browser makes of the page.

#include <gmock/gmock.h>

#include "model/command.hpp"
#include "report/formats.hpp"
#include "report/html_grid.hpp"
#include "support/samples.hpp"

namespace clgate::report {
namespace {

using model::Verdict;
using samples::contract;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// The text from `opening` to the next `closing`; empty if there is no `opening`.
std::string excerpt(const std::string& page, const std::string& opening, const std::string& closing) {
  const std::size_t from = page.find(opening);
  return from == std::string::npos ? "" : page.substr(from, page.find(closing, from) - from);
}

/// The id to which the first link of `html` leads, as an attribute.
std::string target_in(const std::string& html) {
  return "id=\"" + excerpt(html.substr(html.find("href=")), "#", "\"").substr(1) + '"';
}

model::CheckResult blaming(const std::string& id, Verdict verdict, const std::string& cell) {
  model::CheckResult check = contract(id, verdict, "why " + id, "what " + id + " saw");
  check.cells = {cell};
  return check;
}

TEST(Grid, HasAColumnForWhatCommandsDoAndACellForEveryCommand) {
  for (const model::CommandInfo& command : model::kCommands) {
    model::DeviceResult card;
    card.passes_by_cell[cell_name(model::ObjectKind::buffer, command.value)] = 7;
    EXPECT_THAT(command_grid(card, {}), HasSubstr(": 7 passed")) << command.word;
  }
  model::DeviceResult card;
  card.passes_by_cell = {{"Buffer_Fill", 1},    {"Image2D_FillImage", 2},     {"SvmFine_SvmFill", 3},
                         {"SvmFine_UsmMap", 4}, {"Image3D_BufferToImage", 5}, {"SvmCoarse_SvmFree", 6}};
  const std::string grid = command_grid(card, {});
  for (const char* cell :
       {"Buffer, Fill: 1 passed", "Image2D, Fill: 2 passed", "SvmFine, Fill: 3 passed", "SvmFine, Map: 4 passed",
        "Image3D, FromBuffer: 5 passed", "SvmCoarse, Free: 6 passed", "Buffer, ReadRect: not checked"})
    EXPECT_THAT(grid, HasSubstr(cell));
  EXPECT_THAT(grid, Not(HasSubstr("Image2D, ReadRect")));
}

TEST(Grid, IsAbsentWithoutCellsThatItKnows) {
  model::DeviceResult card = samples::card({blaming("A.B", Verdict::fail, "Pipe_Read")});
  card.passes_by_cell = {{"Buffer_Teleport", 3}};
  EXPECT_EQ(command_grid(card, {}), "");
}

TEST(Grid, ShowsTheWorstOfACellAndLinksAFailureToItsBlock) {
  model::Results results = samples::results(
      {blaming("A.First", Verdict::fail, "Buffer_Read"), blaming("A.Second", Verdict::error, "Buffer_Write"),
       blaming("A.Old", Verdict::known, "Buffer_Write"), blaming("A.Older", Verdict::known, "Buffer_Copy")});
  results.runs[0].devices[0].passes_by_cell = {{"Buffer_Write", 9}, {"Buffer_Copy", 9}};
  const std::string page = html_report(Overview(results));
  const std::string row = excerpt(page, "\"row\">Buffer<", "</tr>");
  const std::string write = row.substr(row.rfind("<td", row.find("Buffer, Write: ")));
  EXPECT_THAT(write, AllOf(testing::StartsWith("<td class=\"failed\""), HasSubstr("9 passed, 1 failed, 1 known")));
  EXPECT_THAT(excerpt(page, target_in(write), "</article>"), HasSubstr("what A.Second saw"));
  EXPECT_THAT(excerpt(row, "<td class=\"known\"", "</td>"), HasSubstr("Copy: 9 passed, 1 known failure; why A.Older"));
}

TEST(CardGrid, LeadsFromACardToTheBlockThatItSharesWithOthers) {
  model::Results results{.runs = {samples::run("green", {samples::card({contract("A.B")})})}};
  for (const char* host : {"a", "b", "c", "d", "e"})
    results.runs.push_back(samples::run(host, {samples::card({blaming("A.B", Verdict::fail, "Buffer_Read")})}));
  const std::string page = html_report(Overview(results));
  const std::string grid = excerpt(page, "<div class=\"hosts", "</div>");
  EXPECT_GT(grid.find("in green: passed"), grid.find("in e: failed"));
  const std::string card = excerpt(page, target_in(excerpt(grid, "title=\"e\"", "\n")), "</details>");
  EXPECT_THAT(card, AllOf(HasSubstr("Acme GPU 9 in e: 1 failed"), HasSubstr("Buffer, Read: 1 failed")));
  EXPECT_THAT(excerpt(page, target_in(card), "</h3>"), HasSubstr("A.B on Acme GPU 9 in a"));
}

TEST(FirstScreen, HasWhatChangedAndReadsButNoOtherRates) {
  model::Results results =
      samples::results({samples::rate("read", samples::kMiB, 5), samples::rate("write", samples::kMiB, 5)});
  results.runs[0].devices[0].changes = {"driver 1 to 2"};
  EXPECT_THAT(excerpt(html_report(Overview(results)), "<main>", "<section id="),
              AllOf(HasSubstr("driver 1 to 2"), HasSubstr("<b>read</b>"), Not(HasSubstr("<b>write</b>"))));
}

TEST(Blocks, FoldLongTextAndTheReportForTheTracker) {
  Section section{.findings = {{.tag = "FAIL", .lines = std::vector<std::string>(20, "a frame")}}};
  EXPECT_THAT(PageSections().render(section, kPartBudget),
              AllOf(HasSubstr("<summary>12 more lines</summary>"), Not(HasSubstr("tracker"))));
  section.findings[0].for_tracker = "a < b";
  EXPECT_THAT(excerpt(PageSections().render(section, kPartBudget), "<details><summary>For the", "</details>"),
              HasSubstr("a &lt; b</textarea>"));
}

}  // namespace
}  // namespace clgate::report
