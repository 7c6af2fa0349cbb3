#include <gmock/gmock.h>

#include <random>

#include "fleet/merger.hpp"
#include "fleet/shards.hpp"
#include "model/results_file.hpp"
#include "os/error.hpp"
#include "report/formats.hpp"
#include "report/merged_reports.hpp"
#include "report/reports.hpp"
#include "support/samples.hpp"

namespace clgate::report {
namespace {

using model::ExitStatus;
using model::Outlier;
using model::Verdict;
using samples::card;
using samples::contract;
using samples::kMiB;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr std::array kFiles{"results.json", "junit.xml", "summary.md", "report.html"};

class Fleet : public testing::Test {
 protected:
  os::Path put(const std::string& name, const model::HostRun& run) {
    os::prepare_folder(in / name);
    samples::write_results(in / name / "results.json", {.runs = {run}});
    return in / name / "results.json";
  }

  os::Path put(const std::string& host, Verdict verdict = Verdict::pass) {
    return put(host, samples::run(host, {card({contract("A.B", verdict)})}));
  }

  void expect_hosts(const std::string& text) {
    request.expect_hosts = folder.path() / "hosts";
    os::write_file(*request.expect_hosts, text);
  }

  ExitStatus merge() {
    const MergeResult outcome = merge_reports(request);
    console = outcome.console;
    merged = fleet::read_results(request.out / "results.json");
    return outcome.status;
  }

  void expect_everywhere(const std::string& text) {
    EXPECT_THAT(console, HasSubstr(text));
    for (const char* file : kFiles) EXPECT_THAT(os::read_file(request.out / file), HasSubstr(text)) << file;
  }

  os::TemporaryFolder folder;
  os::Path in = folder.path() / "in";
  MergeRequest request{.inputs = {in}, .out = folder.path() / "out"};
  std::string console;
  model::Results merged;
};

TEST_F(Fleet, OneInputGivenTwiceGivesTheReportsOfItsRun) {
  const model::Results results = samples::results({contract("A.B", Verdict::fail), samples::rate("read", kMiB, 5)});
  write_reports(in, results);
  request.inputs.push_back(in / "." / "results.json");
  EXPECT_EQ(merge(), ExitStatus::failed);
  EXPECT_EQ(console, console_report(results, {}));
  for (const char* file : kFiles) EXPECT_EQ(os::read_file(request.out / file), os::read_file(in / file)) << file;
}

TEST_F(Fleet, PartsOfOneRunBecomeOneRun) {
  for (const auto& [suite, exit] : {std::pair{"A", Verdict::pass}, {"B", Verdict::error}, {"C", Verdict::pass}}) {
    auto part = samples::run("n", {card({contract(suite + std::string(".X")), contract("Process.Exits", exit)})});
    part.options.selection.filter = suite;
    part.notes = {"a note"};
    part.devices[0].problems = {{"Device.Baseline", Verdict::fail, "there is none"}};
    put(suite, part);
  }
  put("other card", samples::run("n", {card({contract("A.X")}, "2")}));
  EXPECT_EQ(merge(), ExitStatus::failed);
  ASSERT_EQ(merged.runs.size(), 1U);
  ASSERT_EQ(merged.runs[0].devices.size(), 2U);
  EXPECT_EQ(merged.runs[0].notes.size(), 1U);
  EXPECT_EQ(merged.runs[0].options.selection.filter, "*");
  EXPECT_THAT(console, HasSubstr("FAILED: 4 passed, 1 failed, 1 error; judged 5 of 5 checks on"));
}

TEST_F(Fleet, WholeRunRulesApplyToTheWholeRun) {
  for (const int size : {1, 2, 4}) {
    auto part = samples::run("n", {card({samples::rate("read", size * kMiB, 5)})});
    part.options.judging.strict = true;
    if (size != 2) part.devices[0].checks[0].judgement.verdict = Verdict::inconclusive;
    put(std::to_string(size), part);
    EXPECT_EQ(merge(), size == 2 ? ExitStatus::passed : ExitStatus::could_not_run) << size;
  }
}

TEST_F(Fleet, CardsAtOneAddressAreToldApartByUuidAndEachTellsItsStoryOnce) {
  int index = 0;
  for (const char* uuid : {"one", "two", "two"}) {
    auto part = samples::run("n", {card({samples::rate("read", kMiB, 5)})});
    model::DeviceResult& result = part.devices[0];
    result.device.uuid = uuid;
    result.checks[0].judgement.verdict = Verdict::fail;
    result.stories = {
        {.subject = "Readback", .headline = std::to_string(++index), .checks = {result.checks[0].info.id}}};
    put(std::to_string(index), part);
  }
  EXPECT_EQ(merge(), ExitStatus::failed);
  ASSERT_EQ(merged.runs[0].devices.size(), 2U);
  EXPECT_EQ(merged.runs[0].devices[1].stories.size(), 1U);
}

TEST_F(Fleet, TabulatesHostsWithTheFailedFirst) {
  put("a");
  put("b", Verdict::fail);
  EXPECT_EQ(merge(), ExitStatus::failed);
  EXPECT_THAT(console, HasSubstr("  b     failed   Acme GPU 9  550.54  1 failed\n  a     passed"));
}

TEST_F(Fleet, ShowsAFailureOfManyHostsOnce) {
  for (const char* host : {"a", "b", "c", "d"}) put(host, Verdict::fail);
  merge();
  EXPECT_THAT(console, AllOf(HasSubstr("also on: Acme GPU 9 in b, "), Not(HasSubstr("A.B on Acme GPU 9 in b"))));
}

TEST_F(Fleet, NamesAnUnreadableFileAndGoesOn) {
  put("a");
  os::write_file(put("torn"), "{\"format\":1,\"ru");
  request.inputs.push_back(in / "absent.json");
  EXPECT_EQ(merge(), ExitStatus::could_not_run);
  expect_everywhere("torn/results.json");
  expect_everywhere("absent.json");
  EXPECT_THAT(console, HasSubstr("1 passed"));
  EXPECT_EQ(merge_reports({.inputs = {request.out}, .out = request.out}).status, ExitStatus::could_not_run);
  put("b", Verdict::fail);
  EXPECT_EQ(merge(), ExitStatus::failed);
}

TEST_F(Fleet, ReadsTheListOfHostsAsPeopleTypeIt) {
  put("node1.example.org");
  put("Node2");
  put("node3");
  const std::string list = "\xef\xbb\xbfNODE1\r\n\r\n# rack 2\r\n  node2.example.org. # new\r\nnode3,node3\r\n";
  expect_hosts(list);
  EXPECT_EQ(merge(), ExitStatus::passed);
  expect_hosts(list + "node1.example.com node4");
  EXPECT_EQ(merge(), ExitStatus::failed);
  expect_everywhere("node4");
  EXPECT_THAT(console, AllOf(HasSubstr("node1.example.com  missing"), HasSubstr("3 passed, 2 failed")));
  expect_hosts("node3.east node3.west");
  EXPECT_EQ(merge(), ExitStatus::failed);
  expect_hosts("# nobody\n");
  EXPECT_THROW(merge(), Error);
}

TEST_F(Fleet, AnEarlierMergeInsideTheInputIsNoInput) {
  for (const os::Path& out : {in / "merged", in}) {
    request.out = out;
    put("a", Verdict::fail);
    EXPECT_EQ(merge(), ExitStatus::failed);
    put("a");
    EXPECT_EQ(merge(), ExitStatus::passed);
  }
}

TEST_F(Fleet, ARunInTheOutputFolderIsNeverLost) {
  request.out = in;
  put(".", samples::run("own", {card({contract("A.B", Verdict::fail)})}));
  put("a");
  EXPECT_EQ(merge(), ExitStatus::failed);
  EXPECT_EQ(merge(), ExitStatus::failed);
  EXPECT_EQ(merged.runs.size(), 2U);
  os::write_file(in / "results.json", "{\"format\":2}");
  EXPECT_THROW(merge(), Error);
  EXPECT_EQ(os::read_file(in / "results.json"), "{\"format\":2}");
}

TEST_F(Fleet, AReproducerIsStillLinked) {
  model::CheckResult check = contract("A.B", Verdict::fail);
  check.reproducer = "steps.cpp";
  os::write_file(put("a", samples::run("a", {card({check})})).parent_path() / "steps.cpp", "");
  merge();
  EXPECT_THAT(os::read_file(request.out / "report.html"), HasSubstr("href=\"./../in/a/steps.cpp\""));
}

TEST_F(Fleet, AnOutlierFailsAFleetWithNoBaseline) {
  for (const int host : {0, 1, 2}) {
    model::CheckResult check = samples::rate("read", kMiB, host == 1 ? 20 : 40);
    check.judgement = {.verdict = Verdict::skip, .cause = model::Cause::no_baseline};
    put(std::to_string(host), samples::run(fmt::format("node{}", host), {card({check})}));
  }
  EXPECT_EQ(merge(), ExitStatus::failed);
  EXPECT_THAT(merged.outliers,
              ElementsAre(Outlier{"node1", "0000:17:00.0", "Transfer.RateHolds/read_1MiB", 0.5, "Readback"}));
  expect_everywhere("read_1MiB");
  EXPECT_THAT(console, AllOf(HasSubstr("50% slower than the median"), HasSubstr("node1  outlier")));
}

fleet::Merged merge_cards(const std::vector<model::DeviceResult>& cards, std::size_t budget = fleet::kFleetBudget) {
  fleet::Merger merger(budget);
  for (std::size_t host = 0; host < cards.size(); ++host) {
    merger.add({.runs = {samples::run(std::to_string(host), {cards[host]})}});
  }
  return merger.finish();
}

std::vector<model::DeviceResult> cards_at(const std::vector<double>& speeds, std::uint64_t bytes = kMiB) {
  std::vector<model::DeviceResult> cards;
  cards.reserve(speeds.size());
  for (const double speed : speeds) cards.push_back(card({samples::rate("read", bytes, speed)}));
  return cards;
}

std::size_t outliers_among(const std::vector<model::DeviceResult>& cards) {
  return merge_cards(cards).results.outliers.size();
}

TEST(Outliers, NeedPeersALargeSizeAndAGapBeyondTheSpread) {
  EXPECT_EQ(outliers_among(cards_at({100, 100, 64})), 1U);
  EXPECT_EQ(outliers_among(cards_at({100, 100, 66})), 0U);
  EXPECT_EQ(outliers_among(cards_at({100, 10})), 0U);
  EXPECT_EQ(outliers_among(cards_at({100, 100, 10}, kMiB / 2)), 0U);
  EXPECT_EQ(outliers_among(cards_at({50, 70, 100, 140, 200})), 0U);
  auto cards = cards_at({100, 100, 10});
  cards[2].host_class = "another";
  EXPECT_EQ(outliers_among(cards), 0U);
}

TEST(Outliers, ASlowerLinkIsOneButAFasterLinkMakesNone) {
  auto cards = cards_at({40, 40, 40});
  cards[1].device.link = {5, 8};
  EXPECT_THAT(merge_cards(cards).results.outliers,
              ElementsAre(Outlier{"1", "0000:17:00.0", std::string(fleet::kLinkOutlier), 0.5}));
  cards[1].device.link = {6, 16};
  EXPECT_EQ(outliers_among(cards), 0U);
}

TEST(Outliers, HealthyHostsThatDifferAreNone) {
  std::mt19937 random(7);
  std::vector<double> speeds(500);
  for (double& speed : speeds) speed = std::uniform_real_distribution(0.83, 1.17)(random);
  speeds[123] = 0.55;
  EXPECT_THAT(merge_cards(cards_at(speeds)).results.outliers, ElementsAre(testing::Field(&Outlier::host, "123")));
}

model::DeviceResult card_that_read(const std::string& id, std::size_t passes) {
  model::DeviceResult result = card({contract(id), contract(std::string(model::kExitCheck))});
  result.passes_by_cell = {{"Buffer_Read", passes}};
  return result;
}

TEST(PassesByCell, AddUpOverShardsButNotOverRepeatedRuns) {
  std::vector shards{samples::run("a", {card_that_read("A.B", 2)}), samples::run("b", {card_that_read("A.C", 3)})};
  for (const int index : {1, 2}) shards.at(index - 1).options.selection.shard = model::Shard{index, 2, "plan"};
  const model::HostRun whole = fleet::joined(shards);
  EXPECT_THAT(whole.devices.at(0).passes_by_cell, ElementsAre(testing::Pair("Buffer_Read", 5)));

  fleet::Merger merger;
  merger.add({.runs = {whole, whole}});
  EXPECT_THAT(merger.take().runs.at(0).devices.at(0).passes_by_cell, ElementsAre(testing::Pair("Buffer_Read", 5)));
}

TEST(PassesByCell, AreLeftOutOfALargeFleet) {
  const fleet::Merged merged = merge_cards({card_that_read("A.B", 2), card_that_read("A.B", 2)}, 1000);
  for (const model::HostRun& run : merged.results.runs) EXPECT_THAT(run.devices.at(0).passes_by_cell, IsEmpty());
}

TEST(LargeFleet, KeepsWhatIsRedOrSlowAndCountsTheRest) {
  auto cards = cards_at({40, 10, 40});
  for (int index = 0; index < 100; ++index) {
    cards[0].checks.push_back(contract(fmt::format("A.B/{}", index), Verdict::fail, "stale"));
    cards[2].checks.push_back(contract(fmt::format("A.B/{}", index), Verdict::skip, "no SVM"));
  }
  const fleet::Merged merged = merge_cards(cards, 5000);
  const auto& runs = merged.results.runs;
  EXPECT_THAT(runs[0].devices[0].checks.size(), AllOf(testing::Gt(0U), testing::Lt(20U)));
  EXPECT_DOUBLE_EQ(runs[1].devices[0].checks.at(0).observation.measurement->samples.at(0).value, 10);
  EXPECT_THAT(runs[2].devices[0].checks, IsEmpty());
  const Overview overview(merged.results);
  EXPECT_THAT(console_report(overview, {}),
              AllOf(HasSubstr("3 passed, 100 failed, 100 skipped, 1 outlier"), HasSubstr("too many results to list"),
                    HasSubstr("100 cases fail for this cause"), HasSubstr("100 skipped on Acme GPU 9 in 2: no SVM")));
  // Beside the checks, it counts Run.SinceBaseline and the outlier.
  EXPECT_THAT(junit_report(overview), AllOf(HasSubstr("not listed one by one: 1 passed, 100 skipped"),
                                            HasSubstr(R"(name="clgate" tests="205" failures="101")")));
}

}  // namespace
}  // namespace clgate::report
