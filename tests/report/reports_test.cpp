#include "report/reports.hpp"

#include <gmock/gmock.h>
#include <tinyxml2.h>

#include <set>
#include <span>

#include "model/results_file.hpp"
#include "report/console.hpp"
#include "report/formats.hpp"
#include "support/samples.hpp"

namespace clgate::report {
namespace {

using model::Results;
using model::Verdict;
using samples::contract;
using samples::kMiB;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

model::DeviceResult& card_of(Results& results) { return results.runs.at(0).devices.at(0); }

Results slow_read() {
  Results results = samples::results({samples::rate("read", 64 * kMiB, 23.1), contract("A.B")});
  model::CheckResult& check = card_of(results).checks.at(0);
  check.judgement =
      samples::failure("50% slower\nconfirmed", model::Cause::slower, {{.baseline = 46.2, .tolerance = 0.1}});
  check.rerun = "clgate run --filter 'a  b'";
  card_of(results).changes = {"link Gen5 x16 -> Gen4 x16"};
  return results;
}

/// Three sizes that failed for one cause, beside an upload that passed.
Results slow_curve() {
  Results results = samples::results({samples::rate("read", kMiB, 30), samples::rate("read", 4 * kMiB, 38),
                                      samples::rate("read", 16 * kMiB, 40), samples::rate("write", kMiB, 30)});
  model::Story story{"Readback", "16% slower at every size", {"an example", "Within tolerance: Upload."}};
  for (model::CheckResult& check : std::span(card_of(results).checks).first(3)) {
    check.judgement = samples::failure("its own figures", model::Cause::slower, {{.baseline = 46.2, .tolerance = 0.1}});
    story.checks.push_back(check.info.id);
  }
  card_of(results).stories = {story};
  card_of(results).changes = {"driver 1 -> 2"};
  card_of(results).driver_changed = true;
  return results;
}

Results stale_maps(int families, int cases) {
  Results results = samples::results({});
  for (int family = 0; family < families; ++family) {
    for (int size = 0; size < cases; ++size) {
      card_of(results).checks.push_back(contract(fmt::format("Visibility.Map{}/Pinned_{}B", family, size),
                                                 Verdict::fail, "stale data", "byte 3 is old"));
    }
  }
  return results;
}

TEST(Console, ShowsAFailureWithItsReasonChangesAndCommands) {
  EXPECT_THAT(
      console_report(slow_read(), {}),
      AllOf(StartsWith("Since the baseline:\n  link Gen5 x16 -> Gen4 x16\n  broke 1 thing, fixed 0, changed 0\n\n"
                       "FAIL Transfer.RateHolds/read_64MiB on Acme GPU 9\n  50% slower\n  confirmed\n"
                       "  rerun: clgate run --filter 'a  b'\n"),
            HasSubstr("FAILED: 1 passed, 1 failed"), testing::EndsWith("accept it:\n  clgate baseline update\n")));
}

TEST(Console, AGreenRunIsOneLineAndColourIsOptional) {
  const Results results = samples::results({contract("A.B")});
  EXPECT_EQ(console_report(results, {}),
            "PASSED: 1 passed; judged 1 of 1 check on Acme GPU 9 (driver 550.54), in 12.0 s\n");
  EXPECT_THAT(console_report(results, {.colour = true}), StartsWith("\x1b[1;32mPASSED\x1b[0m"));
}

TEST(Console, AGreenRunFitsAScreenHoweverMuchItSkipped) {
  Results results = samples::results({contract("A.B")});
  for (int index = 0; index < 40; ++index) {
    for (const Verdict verdict : {Verdict::skip, Verdict::known})
      card_of(results).checks.push_back(contract(fmt::format("A.C/{}", index), verdict, fmt::format("why {}", index)));
  }
  const std::string text = console_report(results, {});
  EXPECT_LE(occurrences(text, "\n"), 20U);
  EXPECT_THAT(text, AllOf(HasSubstr("known failure"), HasSubstr("skipped"), HasSubstr("--verbose shows all")));
  EXPECT_EQ(occurrences(console_report(results, {.verbose = true}), "why "), 80U);
}

TEST(Reports, TellOneStoryForOneCause) {
  const Results results = slow_curve();
  const Overview overview(results);
  const std::string html = html_report(overview);
  const std::string block = html.substr(html.find("<article"), html.find("</article>") - html.find("<article"));
  EXPECT_EQ(occurrences(html, "<article"), 1U);
  for (const std::string& report : {console_report(results, {}), markdown_report(overview), block}) {
    EXPECT_EQ(occurrences(report, "Readback on Acme GPU 9: 16% slower at every size"), 1U) << report;
    EXPECT_THAT(report, AllOf(HasSubstr("Within tolerance: Upload."), HasSubstr("since the baseline: driver 1 -")));
  }
  EXPECT_EQ(occurrences(junit_report(overview), "message=\"Readback: 16% slower at every size"), 3U);
  EXPECT_THAT(block, AllOf(HasSubstr("<b>read</b></figcaption><svg"), Not(HasSubstr("<b>write"))));
}

TEST(Reports, SayTooNoisyInThoseWords) {
  Results results = samples::results({contract("A.B")});
  results.runs[0].options.judging.strict = true;
  card_of(results).curves = {
      {"Readback", model::Curve{model::Operation::read}, Verdict::inconclusive, model::Cause::too_noisy, "its cause"}};
  const Overview overview(results);
  for (const std::string& report :
       {console_report(results, {}), markdown_report(overview), html_report(overview), junit_report(overview)}) {
    EXPECT_THAT(report, AllOf(HasSubstr("too noisy: 1 of 1 curve could not be judged. Readback: its cause. Run again"),
                              Not(HasSubstr("COULD NOT RUN"))));
  }
  EXPECT_THAT(console_report(results, {}), HasSubstr("TOO NOISY: "));
}

TEST(Console, ShowsOneCauseOnce) {
  const std::string text = console_report(stale_maps(1, 200), {});
  EXPECT_EQ(occurrences(text, "FAIL "), 1U);
  EXPECT_THAT(text,
              AllOf(HasSubstr("200 cases fail for this cause: stale data"), HasSubstr("all of them have: Pinned\n")));
  EXPECT_EQ(occurrences(console_report(stale_maps(1, 3), {}), "rerun: "), 1U);
  EXPECT_EQ(occurrences(console_report(stale_maps(2, 2), {}), "rerun: "), 2U);
  EXPECT_THAT(console_report(stale_maps(2, 4), {}), HasSubstr("they are in: Visibility.Map0, Visibility.Map1\n"));
}

TEST(Console, SaysWhatWasExcusedNotedAndNotChecked) {
  Results results = samples::results(
      {contract("A.Old", Verdict::known, "vendor bug 12"), contract("A.Svm/1", Verdict::skip, "no SVM"),
       contract("A.Svm/2", Verdict::skip, "no SVM"), contract("A.New", Verdict::skip, "no baseline"),
       contract("A.Big", Verdict::inconclusive, "too little memory"),
       contract("A.Fast", Verdict::pass, "faster than the baseline", "30% faster")});
  results.runs[0].options.selection.no_timing = results.runs[0].options.judging.strict = true;
  results.runs[0].notes = {"waited for the device"};
  card_of(results).checks[0].observation.facts["throttling"] = "power cap";
  EXPECT_THAT(console_report(results, {}), AllOf(HasSubstr("Excused: 1 known failure"), Not(HasSubstr("vendor bug"))));
  EXPECT_THAT(html_report(Overview(results)), HasSubstr("<details><summary>Excused: 1 known failure"));
  const std::string text = console_report(results, {.verbose = true});
  EXPECT_THAT(text, testing::EndsWith("judged 2 of 6 checks on Acme GPU 9 (driver 550.54), in 12.0 s\n"));
  for (const char* part :
       {"1 excused: vendor bug 12 (A.Old)", "2 skipped: no SVM (A.Svm)", "A.Fast: 30% faster", "--no-timing left out",
        "waited for the device", "throttling: power cap", "Acme GPU 9: 1 contract or limit is inconclusive",
        "COULD NOT RUN", "To record a baseline:\n  clgate baseline update --no-timing\n"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

TEST(Describe, ShowsTraitsRatesLatenciesAndCliffs) {
  Results results = samples::results(
      {samples::trait("A.When/Write", "lazy", "at first use"), samples::trait("A.When/Fill", "lazy", "at first use"),
       samples::trait("A.When/Host", "eager", "at once"), samples::rate("read", 1024, 0.1024),
       samples::rate("read", kMiB, 20), samples::rate("read", 2 * kMiB, 10), samples::rate("", kMiB, 7)});
  card_of(results).cliffs = {{"read", model::CliffKind::driver, kMiB, 2 * kMiB, 20, 10}};
  const std::string text = describe_report(results);
  EXPECT_EQ(occurrences(text, "at first use"), 1U);
  for (const char* part : {"A.When: lazy, for Write, Fill; evidence: NVML", "1 KiB  10.0 us", "20.0 GB/s   22.0 GB/s",
                           "4.00 us", "7.00 GB/s", "read: falls above 1 MiB", "ceiling: 63.0 GB/s"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

/// Each case as "class|name|outcome". Also checks each suite's counts, and that a reason is both attribute and text.
std::vector<std::string> junit_cases(const Results& results) {
  tinyxml2::XMLDocument xml;
  EXPECT_EQ(xml.Parse(junit_report(Overview(results)).c_str()), tinyxml2::XML_SUCCESS);
  std::vector<std::string> cases;
  for (auto* suite = xml.RootElement()->FirstChildElement(); suite != nullptr; suite = suite->NextSiblingElement()) {
    std::map<std::string, int> counts;
    for (auto* test = suite->FirstChildElement("testcase"); test != nullptr; test = test->NextSiblingElement()) {
      const auto* child = test->FirstChildElement();
      const std::string outcome = child == nullptr || child->Attribute("type") == nullptr ? "passed" : child->Name();
      if (outcome != "passed") {
        EXPECT_THAT(child->GetText(), StartsWith(child->Attribute("message")));
      }
      ++counts[outcome];
      ++counts["all"];
      cases.push_back(fmt::format("{}|{}|{}", test->Attribute("classname"), test->Attribute("name"), outcome));
    }
    EXPECT_EQ(suite->IntAttribute("tests"), counts["all"]);
    EXPECT_EQ(suite->IntAttribute("failures"), counts["failure"]);
    EXPECT_EQ(suite->IntAttribute("errors"), counts["error"]);
    EXPECT_EQ(suite->IntAttribute("skipped"), counts["skipped"]);
    EXPECT_THAT(suite->Attribute("time"), testing::MatchesRegex("[0-9]+\\.[0-9]{3}"));
  }
  EXPECT_EQ(xml.RootElement()->UnsignedAttribute("tests"), cases.size());
  return cases;
}

TEST(JUnit, MapsVerdictsProblemsAndDoubts) {
  Results results =
      samples::results({contract("A.P"), contract("A.F", Verdict::fail, "c", "m\nn"), contract("A.E", Verdict::error),
                        contract("A.K", Verdict::known, "c"), contract("A.S", Verdict::skip, "c"),
                        contract("B.I", Verdict::inconclusive, "c")});
  card_of(results).device.name = "X 1.5";
  results.runs[0].options.judging.strict = true;
  results.runs[0].problems = {{"Run.ExpectedDevices", Verdict::fail, "one is gone"}};
  EXPECT_THAT(junit_cases(results),
              ElementsAre("clgate.Run|Run.ExpectedDevices|failure", "X 1_5.Run|Run.SinceBaseline|passed",
                          "X 1_5.Run|Run.Conclusive|error", "X 1_5.A|A.P|passed", "X 1_5.A|A.F|failure",
                          "X 1_5.A|A.E|error", "X 1_5.A|A.K|skipped", "X 1_5.A|A.S|skipped", "X 1_5.B|B.I|skipped"));
}

TEST(JUnit, NamesAreUniqueAcrossIdenticalCardsHostsAndProblems) {
  const std::vector cards{samples::card({contract("A.B")}, "1"), samples::card({contract("A.B")}, "2")};
  Results results{.runs = {samples::run("a", cards), samples::run("b", cards)}};
  results.runs[0].problems = {{"Run.Driver", Verdict::error, "one"}, {"Run.Driver", Verdict::error, "two"}};
  const auto cases = junit_cases(results);
  EXPECT_EQ(std::set(cases.begin(), cases.end()).size(), 6U);
  EXPECT_THAT(cases, testing::Contains("Acme GPU 9 (2) in b.A|A.B|passed"));
}

/// 40 hosts. The first ten have 20 long failures each, and all have 200 passes and a skip.
Results wordy_fleet() {
  Results results;
  for (int host = 0; host < 40; ++host) {
    model::DeviceResult card = samples::card({contract("A.Skips", Verdict::skip, "no SVM")});
    for (int index = 0; index < 200; ++index) card.checks.push_back(contract(fmt::format("A.Passes/{}", index)));
    for (int index = 0; index < (host < 10 ? 20 : 0); ++index) {
      card.checks.push_back(contract(fmt::format("A.Fails/{}", index), index == 0 ? Verdict::error : Verdict::fail,
                                     "stale", "the gist\n" + std::string(900, 'x')));
    }
    card.baseline.clear();
    results.runs.push_back(samples::run(std::to_string(host), {card}));
  }
  return results;
}

TEST(JUnit, GivesUpPassesThenDetailsThenFailuresToFitAndKeepsItsTotals) {
  struct Step {
    std::size_t budget;
    std::size_t passes;
    std::size_t details;
    std::size_t failures;
  };
  const Results results = wordy_fleet();
  const Overview overview(results);
  for (const Step step : {Step{kJunitBudget, 8000, 200, 200}, Step{500'000, 0, 200, 200}, Step{100'000, 0, 0, 200},
                          Step{20'000, 0, 0, 50}, Step{1000, 0, 0, 0}}) {
    SCOPED_TRACE(step.budget);
    const std::string text = junit_report(overview, step.budget);
    EXPECT_LE(text.size(), step.budget);
    EXPECT_EQ(occurrences(text, "name=\"A.Passes"), step.passes);
    EXPECT_EQ(occurrences(text, "rerun: "), step.details);
    EXPECT_EQ(occurrences(text, "name=\"A.Fails"), step.failures);
    EXPECT_THAT(text, AllOf(HasSubstr(R"(tests="8240" failures="190" errors="10")"), HasSubstr("<failure")));
    tinyxml2::XMLDocument xml;
    ASSERT_EQ(xml.Parse(text.c_str()), tinyxml2::XML_SUCCESS);
    std::map<std::string, int> sums;
    for (auto* suite = xml.RootElement()->FirstChildElement(); suite != nullptr; suite = suite->NextSiblingElement()) {
      for (const char* name : {"tests", "failures", "errors", "skipped"}) sums[name] += suite->IntAttribute(name);
    }
    EXPECT_EQ(sums, (std::map<std::string, int>{{"tests", 8240}, {"failures", 190}, {"errors", 10}, {"skipped", 40}}));
  }
}

TEST(Reports, AnUnfinishedRunIsRedInAllFourFiles) {
  Results results{.runs = {samples::run("node1", {})}};
  results.runs[0].problems = {{"Run.Finished", Verdict::error, "the run did not finish"}};
  const os::TemporaryFolder folder;
  write_reports(folder.path() / "out", results);
  EXPECT_EQ(fleet::read_results(folder.path() / "out/results.json"), results);
  EXPECT_THAT(junit_cases(results), ElementsAre("clgate.Run|Run.Finished|error"));
  for (const char* file : {"out/summary.md", "out/report.html"}) {
    EXPECT_THAT(os::read_file(folder.path() / file), AllOf(HasSubstr("clgate: FAILED"), HasSubstr("did not finish")));
  }
}

TEST(Reports, AnyTextStaysText) {
  using namespace std::string_literals;
  const std::string text = "<script>\x1b[2J\xff\0]]>&\"|```\n@all [x](http://y)"s;
  Results results = samples::results({contract(text, Verdict::fail, text, text), samples::rate(text, kMiB, 5),
                                      samples::trait("A.T", text, text), contract("A.S", Verdict::skip, text)});
  results.runs[0].notes = {text};
  results.runs[0].host = card_of(results).device.name = card_of(results).device.driver_version = text;
  card_of(results).checks[0].reproducer = "javascript:go()";
  card_of(results).curves = {{text, {}, Verdict::inconclusive, model::Cause::too_noisy, text}};
  card_of(results).stories = {{text, text, {text, text}, {card_of(results).checks[1].info.id, text}, text, text}};
  card_of(results).checks[1].judgement = samples::failure(text, model::Cause::slower);
  const Overview overview(results);
  for (const std::string& report : {console_report(results, {}), describe_report(results), junit_report(overview),
                                    markdown_report(overview), html_report(overview)}) {
    EXPECT_EQ(report, model::clean_text(report));
  }
  EXPECT_EQ(junit_cases(results).size(), 5U);
  EXPECT_THAT(junit_report(overview), Not(HasSubstr("<script")));
  EXPECT_EQ(occurrences(html_report(overview), "<script"), 1U);
  EXPECT_THAT(html_report(overview), HasSubstr("href=\"./javascript%3Ago%28%29\""));
  EXPECT_THAT(markdown_report(overview),
              AllOf(HasSubstr("````text\nFAIL"), HasSubstr("- &lt;script>"), HasSubstr("@&#8203;all \\[x\\]")));
}

TEST(Reports, StayWithinTheirSizesWhateverFails) {
  Results results;
  for (int host = 0; host < 60; ++host) {
    model::DeviceResult card = samples::card({});
    for (int index = 0; index < 8; ++index) {
      const std::string text = fmt::format("{} {} {}", host, index, std::string(3000, '<'));
      for (const Verdict verdict : {Verdict::fail, Verdict::known, Verdict::skip, Verdict::pass}) {
        card.checks.push_back(contract(text, verdict, text, text));
      }
      card.changes.push_back(text);
    }
    results.runs.push_back(samples::run(card.changes[0], {card}));
  }
  const Overview overview(results);
  const std::string summary = markdown_report(overview);
  EXPECT_LT(summary.size(), 60'000U);
  EXPECT_THAT(summary, AllOf(HasSubstr("more in report.html"), HasSubstr("### Not checked"), HasSubstr("### Next")));
  EXPECT_LT(html_report(overview).size(), 5'000'000U);
}

TEST(Html, GivesEveryFailureOfAGroupItsCommand) {
  const Results results = stale_maps(1, 200);
  EXPECT_EQ(occurrences(html_report(Overview(results)), "clgate run --filter Visibility"), 200U);
}

TEST(Html, PlotsTheBandAndCliffsAndTheCeilingOfTransfersOnly) {
  Results results = samples::results(
      {samples::rate("read", kMiB, 40), samples::rate("read", 2 * kMiB, 20), samples::rate("copy", kMiB, 40)});
  card_of(results).cliffs = {{"read", model::CliffKind::driver, kMiB, 2 * kMiB, 40, 20}};
  const std::string page = html_report(Overview(results));
  const std::string html = page.substr(page.find("Rate against size"));
  EXPECT_EQ(occurrences(html, "<polygon"), 2U);
  EXPECT_EQ(occurrences(html, ">ceiling 63.0 GB/s</text>"), 1U);
  EXPECT_EQ(occurrences(html, ">driver</text>"), 1U);
  EXPECT_THAT(page, Not(HasSubstr("style=")));
}

TEST(Html, AnAbsurdEventRateLeavesTheAxisAlone) {
  model::CheckResult check = samples::rate("copy", kMiB, 9);
  check.observation.measurement->samples[0].event_value = 1e9;
  const Results results = samples::results({check});
  EXPECT_THAT(html_report(Overview(results)), AllOf(HasSubstr(">12</text>"), Not(HasSubstr("e+0"))));
}

}  // namespace
}  // namespace clgate::report
