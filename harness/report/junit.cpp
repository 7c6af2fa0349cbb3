// Flat suites, true counts, unique names, one outcome a case, and its reason as both attribute and text: the shape
// that Jenkins, GitLab and the GitHub actions all read alike.

#include <fmt/format.h>
#include <tinyxml2.h>

#include "model/groups.hpp"
#include "model/text.hpp"
#include "report/blocks.hpp"
#include "report/formats.hpp"
#include "report/outline.hpp"
#include "report/wording.hpp"

namespace clgate::report {
namespace {

using model::Verdict;

struct Case {
  std::string id;
  Verdict verdict = Verdict::pass;
  std::vector<std::string> reason;
  std::string output;
  double seconds = 0;
};

struct Suite {
  std::string place;  ///< the card, or the host for what belongs to no card
  std::string name;
  const model::HostRun* run = nullptr;
  const Card* card = nullptr;
  std::vector<Case> cases;
};

struct Counts {
  std::size_t tests = 0;
  std::size_t failures = 0;
  std::size_t errors = 0;
  std::size_t skipped = 0;
  double seconds = 0;

  void add(const Suite& suite) {
    for (const Case& test : suite.cases) {
      ++tests;
      if (test.verdict != Verdict::pass) {
        ++(test.verdict == Verdict::fail ? failures : test.verdict == Verdict::error ? errors : skipped);
      }
      seconds += test.seconds;
    }
  }
};

std::string output_of(const model::CheckResult& check) {
  std::string text = figures_of(check);
  if (const auto& trait = check.observation.trait) {
    text += fmt::format("\n{}: {} (evidence: {})", trait->value, trait->meaning, trait->evidence);
  }
  if (check.judgement.verdict == Verdict::pass) text += '\n' + message_of(check);
  return clip(model::trim(text), 2000);
}

Case case_of(const Card& card, const model::CheckResult& check) {
  Case test{check.info.id, check.judgement.verdict, {}, output_of(check), check.seconds};
  if (is_red(test.verdict)) {
    test.reason = explain(card, check);
    if (check.judgement.cause == model::Cause::fixed)
      test.reason.insert(test.reason.begin(), "fixed: " + gist_of(check.judgement.bug));
    if (!check.reproducer.empty()) test.reason.push_back("reproducer: " + check.reproducer);
    for (const std::string& file : check.files) test.reason.push_back("see: " + file);
    if (!check.rerun.empty()) test.reason.push_back("rerun: " + check.rerun);
  } else if (test.verdict != Verdict::pass) {
    test.reason = lines_of(message_of(check).empty() ? check.judgement.reason : message_of(check));
  }
  return test;
}

Case case_of(const model::Problem& problem) {
  return {problem.id, problem.id == model::kUnreadable ? Verdict::error : problem.verdict, lines_of(problem.message)};
}

/// Stands for the checks that a large fleet does not list.
Case left_out_case(const Card& card) {
  Tally tally;
  for (const auto& group : card.result.unlisted_groups()) tally.add(group.verdict, group.count);
  Verdict verdict = tally.count(Verdict::pass) > 0 ? Verdict::pass : Verdict::skip;
  if (tally.red() > 0) verdict = Verdict::fail;
  const std::string text = "not listed one by one: " + counts_in(tally);
  return {"Fleet.OtherChecks", verdict, {text}, text};
}

std::vector<Case> cases_of(const Card& card) {
  std::vector<Case> cases;
  cases.reserve(card.result.problems.size() + card.result.checks.size());
  // The checks carry the verdicts. This only opens the card's suites with what they add up to.
  if (std::vector<std::string> lines{balance_of(card.result)}; !lines.front().empty()) {
    lines.insert(lines.end(), card.result.changes.begin(), card.result.changes.end());
    cases.push_back({.id = "Run.SinceBaseline", .output = clip(model::join(lines, "\n"), 2000)});
  }
  for (const model::Problem& problem : card.result.problems) cases.push_back(case_of(problem));
  for (const model::CheckResult& check : card.result.checks) cases.push_back(case_of(card, check));
  if (!card.doubts.empty()) cases.push_back({"Run.Conclusive", Verdict::error, card.doubts});
  if (!card.result.unlisted_groups().empty()) cases.push_back(left_out_case(card));
  return cases;
}

Case outlier_case(const std::vector<const model::Outlier*>& outliers) {
  std::string text;
  for (const model::Outlier* outlier : outliers) text += fmt::format("{}: {}\n", outlier->check, describe(*outlier));
  return {"Fleet.KeepsUpWithPeers", Verdict::fail, lines_of(text)};
}

/// Jenkins splits a class name at its last dot.
std::string without_dots(const std::string& text) {
  std::string name = model::clean_line(clip(text, 600));
  std::ranges::replace(name, '.', '_');
  return name;
}

std::vector<Suite> suites_of(const Overview& overview) {
  model::Groups<std::pair<std::string, std::string>, Suite> by_name;
  const auto add = [&](const std::string& place, const model::HostRun* run, const Card* card, Case test) {
    const std::string name = without_dots(std::string(model::suite_of(test.id)));
    Suite& suite = by_name[{place, name}];
    if (suite.cases.empty()) suite = {place, name, run, card};
    suite.cases.push_back(std::move(test));
  };
  for (const Host& host : overview.hosts()) {
    const std::string place = overview.is_fleet() && !host.run.host.empty() ? without_dots(host.run.host) : "clgate";
    for (const model::Problem& problem : host.run.problems) add(place, &host.run, nullptr, case_of(problem));
    for (const Card& card : host.cards) {
      const std::string label = without_dots(card.label);
      for (Case& test : cases_of(card)) add(label, &host.run, &card, std::move(test));
    }
  }
  for (const auto& [card, outliers] : overview.outliers()) {
    add(without_dots(fmt::format("{} in {}", card.second, card.first)), nullptr, nullptr, outlier_case(outliers));
  }
  // Consumers show a file without a red case as green, and some reject one without any case.
  if (overview.tally().status() == model::ExitStatus::nothing_judged) {
    add("clgate", nullptr, nullptr, {"Run.JudgedSomething", Verdict::skip, {"nothing was judged"}});
  }
  std::vector<Suite> suites;
  suites.reserve(by_name.size());
  for (auto& entry : by_name) suites.push_back(std::move(entry.second));
  return suites;
}

class Writer {
 public:
  std::string write(const std::vector<Suite>& suites) {
    Counts counts;
    for (const Suite& suite : suites) counts.add(suite);
    xml_.PushDeclaration(R"(xml version="1.0" encoding="UTF-8")");
    open_counted("testsuites", "clgate", counts);
    for (const Suite& suite : suites) write(suite);
    xml_.CloseElement();
    return xml_.CStr();
  }

 private:
  void attribute(const char* name, const std::string& value) {
    xml_.PushAttribute(name, model::clean_line(clip(value, 1000)).c_str());
  }

  /// The schema allows three decimals and no exponent.
  void time(double seconds) { xml_.PushAttribute("time", fmt::format("{:.3f}", std::min(seconds, 1e9)).c_str()); }

  void close_with(const std::string& text) {
    xml_.PushText(model::clean_text(text).c_str());
    xml_.CloseElement();
  }

  void open_counted(const char* element, const std::string& name, const Counts& counts) {
    xml_.OpenElement(element);
    attribute("name", name);
    xml_.PushAttribute("tests", counts.tests);
    xml_.PushAttribute("failures", counts.failures);
    xml_.PushAttribute("errors", counts.errors);
    time(counts.seconds);
  }

  void write_properties(const model::DeviceResult& result) {
    xml_.OpenElement("properties");
    for (const auto& [name, value] : {std::pair{"device", &result.device.name},
                                      {"key", &result.device.key},
                                      {"selector", &result.device.selector},
                                      {"driver", &result.device.driver_version},
                                      {"host_class", &result.host_class}}) {
      xml_.OpenElement("property");
      attribute("name", name);
      attribute("value", *value);
      xml_.CloseElement();
    }
    xml_.CloseElement();
  }

  void write(const Suite& suite) {
    Counts counts;
    counts.add(suite);
    const std::string name = fmt::format("{}.{}", suite.place, suite.name);
    open_counted("testsuite", name, counts);
    xml_.PushAttribute("skipped", counts.skipped);
    if (suite.run != nullptr && !suite.run->started.empty()) {
      attribute("timestamp", suite.run->started);
      attribute("hostname", suite.run->host);
    }
    if (suite.card != nullptr) write_properties(suite.card->result);
    // Some consumers keep only one of two cases with the same name.
    std::map<std::string, int> uses;
    for (const Case& test : suite.cases) {
      const std::string id = model::clean_line(clip(test.id, 400));
      const int use = ++uses[id];
      write(test, name, use == 1 ? id : fmt::format("{} #{}", id, use));
    }
    xml_.CloseElement();
  }

  void write(const Case& test, const std::string& class_name, const std::string& name) {
    xml_.OpenElement("testcase");
    attribute("classname", class_name);
    attribute("name", name);
    time(test.seconds);
    if (test.verdict != Verdict::pass) {
      const std::string verdict(name_of(test.verdict));
      std::string reason = test.reason.empty() ? verdict : model::join(test.reason, "\n");
      // Few consumers show the type, and these two would look like any other skip.
      const bool unusual_skip = test.verdict == Verdict::known || test.verdict == Verdict::inconclusive;
      if (unusual_skip && !reason.starts_with(verdict)) reason.insert(0, verdict + ": ");
      xml_.OpenElement(test.verdict == Verdict::fail ? "failure" : is_red(test.verdict) ? "error" : "skipped");
      attribute("message", gist_of(reason));
      attribute("type", verdict);
      close_with(reason);
    }
    if (!test.output.empty()) {
      xml_.OpenElement("system-out");
      close_with(test.output);
    }
    xml_.CloseElement();
  }

  tinyxml2::XMLPrinter xml_;
};

}  // namespace

std::string junit_report(const Overview& overview) { return Writer().write(suites_of(overview)); }

}  // namespace clgate::report
