// Flat suites, true counts, unique names, one outcome a case, and its reason as both attribute and text: the shape
// that Jenkins, GitLab and the GitHub actions all read alike.

#include <fmt/format.h>
#include <tinyxml2.h>

#include <limits>
#include <optional>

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
  bool is_check = false;
};

struct Counts {
  Tally verdicts;
  std::size_t tests = 0;
  double seconds = 0;

  void add(Verdict verdict, std::size_t count) {
    verdicts.add(verdict, count);
    tests += count;
  }

  void add(const Case& test) {
    add(test.verdict, 1);
    seconds += test.seconds;
  }

  void add(const Counts& more) {
    verdicts.add(more.verdicts);
    tests += more.tests;
    seconds += more.seconds;
  }
};

/// A card, or a host for what belongs to no card.
struct Place {
  std::string name;
  const model::HostRun* run = nullptr;
  const Card* card = nullptr;
  std::vector<Case> cases;
  Counts unlisted;

  Counts total() const {
    Counts counts = unlisted;
    for (const Case& test : cases) counts.add(test);
    return counts;
  }

  /// Keeps only the count of the cases that `is_dropped`, which is asked about each of them in order.
  void sum_up(auto is_dropped) {
    std::vector<Case> kept;
    for (Case& test : cases) {
      if (is_dropped(test)) {
        unlisted.add(test);
      } else {
        kept.push_back(std::move(test));
      }
    }
    cases = std::move(kept);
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
  Case test{check.info.id, check.judgement.verdict, {}, output_of(check), check.seconds, true};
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

Case case_of(const Counts& unlisted) {
  const Tally& tally = unlisted.verdicts;
  Verdict verdict = Verdict::skip;
  for (const Verdict weightier : {Verdict::pass, Verdict::error, Verdict::fail}) {
    if (tally.count(weightier) > 0) verdict = weightier;
  }
  const std::string text = "not listed one by one: " + counts_in(tally);
  return {"Fleet.OtherChecks", verdict, {text}, text, unlisted.seconds};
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

std::vector<Place> places_of(const Overview& overview) {
  model::Groups<std::string, Place> by_name;
  const auto place_for = [&](const std::string& label, const model::HostRun* run, const Card* card) -> Place& {
    const std::string name = without_dots(label);
    Place& place = by_name[name];
    if (place.name.empty()) place = {name, run, card};
    return place;
  };
  for (const Host& host : overview.hosts()) {
    const std::string name = overview.is_fleet() && !host.run.host.empty() ? host.run.host : "clgate";
    for (const model::Problem& problem : host.run.problems)
      place_for(name, &host.run, nullptr).cases.push_back(case_of(problem));
    for (const Card& card : host.cards) {
      Place& place = place_for(card.label, &host.run, &card);
      std::ranges::move(cases_of(card), std::back_inserter(place.cases));
      for (const auto& group : card.result.unlisted_groups()) place.unlisted.add(group.verdict, group.count);
    }
  }
  for (const auto& [card, outliers] : overview.outliers())
    place_for(fmt::format("{} in {}", card.second, card.first), nullptr, nullptr)
        .cases.push_back(outlier_case(outliers));
  // Consumers show a file without a red case as green, and some reject one without any case.
  if (overview.tally().status() == model::ExitStatus::nothing_judged) {
    place_for("clgate", nullptr, nullptr)
        .cases.push_back({"Run.JudgedSomething", Verdict::skip, {"nothing was judged"}});
  }
  std::vector<Place> places;
  places.reserve(by_name.size());
  for (auto& entry : by_name) places.push_back(std::move(entry.second));
  return places;
}

/// Puts one place, which has only counts, in the stead of all that `is_joined`.
void join_places(std::vector<Place>& places, const char* name, auto is_joined) {
  Place joined{name};
  for (const Place& place : places) {
    if (is_joined(place)) joined.unlisted.add(place.total());
  }
  std::erase_if(places, is_joined);
  places.push_back(std::move(joined));
}

class Writer {
 public:
  /// Nothing if it takes more than `budget` bytes.
  std::optional<std::string> write(const std::vector<Place>& places, std::size_t budget) {
    const auto is_full = [&] { return static_cast<std::size_t>(xml_.CStrSize()) > budget; };
    Counts counts;
    for (const Place& place : places) counts.add(place.total());
    xml_.PushDeclaration(R"(xml version="1.0" encoding="UTF-8")");
    open_counted("testsuites", "clgate", counts);
    for (const Place& place : places) {
      write(place);
      if (is_full()) return std::nullopt;
    }
    xml_.CloseElement();
    return is_full() ? std::nullopt : std::optional<std::string>(xml_.CStr());
  }

 private:
  struct Suite {
    std::vector<const Case*> cases;
    Counts counts;  ///< of all that its cases stand for
  };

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
    xml_.PushAttribute("failures", counts.verdicts.count(Verdict::fail));
    xml_.PushAttribute("errors", counts.verdicts.count(Verdict::error));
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

  void write(const Place& place) {
    model::Groups<std::string, Suite> suites;
    const auto list = [&](const Case& test) -> Counts& {
      Suite& suite = suites[without_dots(std::string(model::suite_of(test.id)))];
      suite.cases.push_back(&test);
      return suite.counts;
    };
    for (const Case& test : place.cases) list(test).add(test);
    const Case rest = case_of(place.unlisted);
    if (place.unlisted.tests > 0) list(rest).add(place.unlisted);
    for (const auto& [name, suite] : suites) write(place, fmt::format("{}.{}", place.name, name), suite);
  }

  void write(const Place& place, const std::string& name, const Suite& suite) {
    const Tally& verdicts = suite.counts.verdicts;
    open_counted("testsuite", name, suite.counts);
    xml_.PushAttribute("skipped", suite.counts.tests - verdicts.count(Verdict::pass) - verdicts.red());
    if (place.run != nullptr && !place.run->started.empty()) {
      attribute("timestamp", place.run->started);
      attribute("hostname", place.run->host);
    }
    if (place.card != nullptr) write_properties(place.card->result);
    // Some consumers keep only one of two cases with the same name.
    std::map<std::string, int> uses;
    for (const Case* test : suite.cases) {
      const std::string id = model::clean_line(clip(test->id, 400));
      const int use = ++uses[id];
      write(*test, name, use == 1 ? id : fmt::format("{} #{}", id, use));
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

std::string junit_report(const Overview& overview, std::size_t budget) {
  std::vector<Place> places = places_of(overview);
  if (auto xml = Writer().write(places, budget)) return std::move(*xml);

  for (Place& place : places) place.sum_up([](const Case& test) { return test.is_check && !is_red(test.verdict); });
  if (auto xml = Writer().write(places, budget)) return std::move(*xml);

  // Every failure keeps its name and its gist for as long as anything else can go.
  join_places(places, "other cards", [](const Place& place) { return place.total().verdicts.red() == 0; });
  std::size_t most = 0;
  for (Place& place : places) {
    place.card = nullptr;
    place.sum_up([](const Case& test) { return !is_red(test.verdict); });
    for (Case& test : place.cases) {
      if (!test.reason.empty()) test.reason = {gist_of(test.reason.front())};
      test.output.clear();
    }
    most = std::max(most, place.cases.size());
  }
  for (; most > 0; most /= 2) {
    for (Place& place : places) {
      std::size_t listed = 0;
      place.sum_up([&](const Case&) { return ++listed > most; });
    }
    if (auto xml = Writer().write(places, budget)) return std::move(*xml);
  }
  join_places(places, "all cards", [](const Place&) { return true; });
  return Writer().write(places, std::numeric_limits<std::size_t>::max()).value_or("");
}

}  // namespace clgate::report
