#include "report/outline.hpp"

#include <fmt/format.h>

#include <set>

#include "model/failure.hpp"
#include "model/groups.hpp"
#include "model/text.hpp"
#include "report/blocks.hpp"
#include "report/wording.hpp"

namespace clgate::report {
namespace {

using model::CheckResult;
using model::ExitStatus;
using model::Verdict;

/// Says each remark once, with where it holds unless that is everywhere.
class Remarks {
 public:
  explicit Remarks(std::size_t places) : places_(places) {}

  void add(const std::string& text, const std::string& place) {
    std::vector<std::string>& places = groups_[clip(text, 1000)];
    if (places.empty() || places.back() != place) places.push_back(place);
  }

  void append_to(Section& section) const {
    for (const auto& [text, places] : groups_) {
      section.remarks.push_back(places.size() >= places_ ? text
                                                         : fmt::format("{} (on {})", text, list_some(places, 3)));
    }
  }

 private:
  std::size_t places_;
  model::Groups<std::string, std::vector<std::string>> groups_;
};

/// The checks, on all cards, that have one verdict for one cause.
struct Cases {
  Checks checks;
  std::vector<std::string> cards;
  std::size_t count = 0;  ///< with those that a large fleet has left out

  void add(const Card& card, std::size_t more) {
    if (cards.empty() || cards.back() != card.label) cards.push_back(card.label);
    count += more;
  }
};

std::string describe(const Overview& overview, Verdict verdict, const std::string& cause, const Cases& cases) {
  Tally tally;
  tally.add(verdict, cases.count);
  std::string text = counts_in(tally);
  if (cases.cards.size() < overview.cards().size()) text += " on " + list_some(cases.cards, 3);
  text += ": " + (cause.empty() ? "no reason given" : cause);
  if (cases.checks.empty()) return text;

  const CheckResult& first = *cases.checks.front();
  const std::string gist = gist_of(message_of(first));
  const bool adds_to_cause = verdict != Verdict::skip && !gist.empty() && gist != cause;
  if (cases.count > 1) text += fmt::format(" ({})", list_some(families_of(cases.checks), 3));
  if (cases.count == 1 || adds_to_cause) {
    text += fmt::format("; {}{}", cases.count > 1 ? "first " : "", clip(first.info.id, 400));
  }
  return adds_to_cause ? fmt::format("{}: {}", text, gist) : text;
}

/// A remark for each cause of this verdict. A plain pass has no cause and gets none.
void add_causes(const Overview& overview, Verdict verdict, Section& section, model::Cause ignored = {}) {
  const auto is_shown = [&](Verdict its, model::Cause cause) {
    return its == verdict && (cause == model::Cause::none ? its != Verdict::pass : cause != ignored);
  };
  model::Groups<std::string, Cases> by_cause;
  for (const Card* card : overview.cards()) {
    for (const CheckResult& check : card->result.checks) {
      if (!is_shown(check.judgement.verdict, check.judgement.cause)) continue;
      Cases& cases = by_cause[report::reason_of(check)];
      cases.checks.push_back(&check);
      cases.add(*card, 1);
    }
    for (const model::Unlisted::Group& group : card->result.unlisted_groups()) {
      if (is_shown(group.verdict, group.cause)) by_cause[group.reason].add(*card, group.count);
    }
  }
  for (const auto& [cause, cases] : by_cause) section.remarks.push_back(describe(overview, verdict, cause, cases));
}

Section causes_of(const Overview& overview, Verdict verdict, std::string title, model::Cause ignored = {}) {
  Section section{.title = std::move(title)};
  add_causes(overview, verdict, section, ignored);
  return section;
}

/// "Excused: 11 known failures, for 4 reasons", and for each how many checks it excused and left out, the most first.
Section excused_of(const Overview& overview) {
  struct Excused {
    std::size_t excused = 0;
    std::size_t left_out = 0;
    Cases cases;
  };
  model::Groups<std::string, Excused> by_reason;
  std::size_t left_out = 0;
  const auto add = [&](const Card& card, const std::string& reason, bool is_left_out, std::size_t count) -> Cases& {
    Excused& counts = by_reason[reason];
    (is_left_out ? counts.left_out : counts.excused) += count;
    left_out += is_left_out ? count : 0;
    counts.cases.add(card, count);
    return counts.cases;
  };
  for (const Card* card : overview.cards()) {
    for (const CheckResult& check : card->result.checks) {
      if (check.judgement.verdict == Verdict::known)
        add(*card, report::reason_of(check), check.observation.not_run, 1).checks.push_back(&check);
    }
    for (const model::Unlisted::Group& group : card->result.unlisted_groups()) {
      if (group.verdict == Verdict::known) add(*card, group.reason, group.cause == model::Cause::not_run, group.count);
    }
  }
  std::vector sorted(by_reason.begin(), by_reason.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second.cases.count; });
  Section section{
      .title = fmt::format("Excused: {}, for {}{}",
                           model::count_of(overview.tally().count(Verdict::known), "known failure", "known failures"),
                           model::count_of(sorted.size(), "reason", "reasons"),
                           left_out > 0 ? fmt::format("; {} not run", left_out) : "")};
  section.is_folded = true;
  for (const auto& [reason, counts] : sorted) {
    const Cases& cases = counts.cases;
    std::vector<std::string> parts;
    if (counts.excused > 0) parts.push_back(fmt::format("{} excused", counts.excused));
    if (counts.left_out > 0) parts.push_back(fmt::format("{} left out", counts.left_out));
    std::string text = model::join(parts, ", ");
    if (cases.cards.size() < overview.cards().size()) text += " on " + list_some(cases.cards, 3);
    text += ": " + clip(reason, 400);
    if (!cases.checks.empty())
      text += fmt::format(" ({})", cases.count == 1 ? clip(cases.checks.front()->info.id, 400)
                                                    : list_some(families_of(cases.checks), 2));
    section.remarks.push_back(text);
  }
  return section;
}

Section doubts_of(const Overview& overview) {
  Section section{.title = "The run cannot vouch for"};
  for (const Card* card : overview.cards()) std::ranges::copy(card->doubts, std::back_inserter(section.remarks));
  return section;
}

Section changes_of(const Overview& overview) {
  Remarks remarks(overview.cards().size());
  for (const Card* card : overview.cards()) {
    for (const std::string& change : card->result.changes) remarks.add(change, card->label);
    if (const std::string balance = balance_of(card->result); !balance.empty()) remarks.add(balance, card->label);
  }
  const auto is_compared = [](const Card* card) { return card->run.options.judging.is_comparison(); };
  Section section{.title = std::ranges::any_of(overview.cards(), is_compared) ? "Since the old results"
                                                                              : "Since the baseline"};
  remarks.append_to(section);
  return section;
}

/// One remark for each kind of side fact, however many checks reported it.
void add_facts(const Card& card, Remarks& remarks) {
  model::Groups<std::string, std::set<std::string>> facts;
  for (const CheckResult& check : card.result.checks) {
    for (const auto& [name, value] : check.observation.facts) facts[name].insert(value);
  }
  for (const auto& [name, values] : facts) {
    if (name == model::kRepeatFact || name == model::kVictimFact) continue;
    remarks.add(fmt::format("{}: {}", name, list_some({values.begin(), values.end()}, 3)), card.label);
  }
}

void add_mild_problems(const std::vector<model::Problem>& problems, const std::string& place, Remarks& remarks) {
  for (const model::Problem& problem : problems) {
    if (is_red(problem.verdict) || problem.id == model::kUnreadable) continue;
    remarks.add(fmt::format("{} ({}): {}", problem.id, name_of(problem.verdict), gist_of(problem.message)), place);
  }
}

Section notes_of(const Overview& overview) {
  Remarks of_hosts(overview.named_hosts());
  for (const Host& host : overview.hosts()) {
    for (const std::string& note : host.run.notes) of_hosts.add(note, host.run.host);
    add_mild_problems(host.run.problems, host.run.host, of_hosts);
  }
  Remarks of_cards(overview.cards().size());
  for (const Card* card : overview.cards()) {
    add_mild_problems(card->result.problems, card->label, of_cards);
    add_facts(*card, of_cards);
  }
  Section section{.title = "Notes"};
  of_hosts.append_to(section);
  of_cards.append_to(section);
  return section;
}

Row row_of(const Host& host) {
  model::Groups<std::string, std::size_t> names;
  std::set<std::string> drivers;
  for (const Card& card : host.cards) {
    ++names[card.result.device.name];
    drivers.insert(card.result.device.driver_version);
  }
  std::vector<std::string> cards;
  cards.reserve(names.size());
  for (const auto& [name, count] : names) cards.push_back(count > 1 ? fmt::format("{} x {}", count, name) : name);

  std::string verdict =
      host.tally.status() == ExitStatus::failed && host.tally.red() == 0 ? "outlier" : headline_of(host.tally);
  if (host.cards.empty() && host.run.has_problem(fleet::kReportedProblem)) {
    verdict = "missing";
  }
  return {clip(host.run.host, 200), verdict, list_some(cards, 3), list_some({drivers.begin(), drivers.end()}, 3),
          counts_in(host.tally)};
}

/// The hosts that need attention come first, since a long table may be cut.
Section hosts_of(const Overview& overview) {
  Section section{.title = "Hosts", .columns = {"Host", "Verdict", "Cards", "Driver", "Checks"}};
  if (!overview.is_fleet()) return section;
  for (const ExitStatus status :
       {ExitStatus::failed, ExitStatus::could_not_run, ExitStatus::nothing_judged, ExitStatus::passed}) {
    for (const Host& host : overview.hosts()) {
      if (host.tally.status() == status && !host.run.host.empty()) section.rows.push_back(row_of(host));
    }
  }
  return section;
}

std::string scope_of(const Overview& overview) {
  if (overview.is_fleet()) {
    return fmt::format("on {} in {} hosts", model::count_of(overview.cards().size(), "card", "cards"),
                       overview.named_hosts());
  }
  std::vector<std::string> cards;
  cards.reserve(overview.cards().size());
  for (const Card* card : overview.cards()) {
    cards.push_back(fmt::format("{} (driver {})", card->label, card->result.device.driver_version));
  }
  if (cards.empty()) return "on no device";
  return fmt::format("on {}, in {:.1f} s", list_some(cards, 4), overview.cards().front()->run.seconds);
}

}  // namespace

Section unchecked_of(const Overview& overview, model::Cause ignored) {
  Section section{.title = "Not checked"};
  Remarks left_out(overview.named_hosts());
  for (const Host& host : overview.hosts()) {
    if (!host.run.options.selection.no_timing) continue;
    left_out.add("--no-timing left out the rates and all else that is stored per host class", host.run.host);
  }
  left_out.append_to(section);
  add_causes(overview, Verdict::inconclusive, section, ignored);
  add_causes(overview, Verdict::skip, section, ignored);
  return section;
}

Outline outline_of(const Overview& overview) {
  Outline outline{model::upper_case(headline_of(overview.tally())), counts_in(overview.tally()), scope_of(overview)};
  if (!overview.outliers().empty()) {
    outline.counts += ", " + model::count_of(overview.outliers().size(), "outlier", "outliers");
  }
  if (const Tally& tally = overview.tally(); tally.checks() > 0)
    outline.counts +=
        fmt::format("; judged {} of {}", tally.judged(), model::count_of(tally.checks(), "check", "checks"));
  outline.sections = {findings_by_host(overview),
                      changes_of(overview),
                      failures_of(overview),
                      doubts_of(overview),
                      hosts_of(overview),
                      excused_of(overview),
                      causes_of(overview, Verdict::pass, "Passed, but worth a look", model::Cause::fixed),
                      notes_of(overview),
                      unchecked_of(overview)};
  std::erase_if(outline.sections, [](const Section& section) { return section.empty(); });
  outline.next = next_of(overview);
  return outline;
}

}  // namespace clgate::report
