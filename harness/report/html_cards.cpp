#include "report/html_cards.hpp"

#include <fmt/format.h>

#include "report/blocks.hpp"
#include "report/device_description.hpp"
#include "report/html_grid.hpp"
#include "report/html_plots.hpp"
#include "report/html_text.hpp"

namespace clgate::report {
namespace {

constexpr std::size_t kCardsBudget = 1'900'000;
constexpr std::size_t kCardGridBudget = 500'000;

std::string verdict_in_words(const Tally& tally) {
  return mark_of(tally) == Mark::outlier ? "outlier" : headline_of(tally);
}

/// What is wrong with the card, with links to the blocks that say more.
std::string troubles_of(const Overview& overview, const Card& card, const PageSections& sections) {
  constexpr std::size_t kTroublesBudget = 1000;
  std::vector<std::pair<std::string, std::string>> links;
  for (const model::Problem& problem : card.result.problems) {
    if (is_red(problem.verdict)) links.emplace_back(sections.anchor_of_failures(), problem.id);
  }
  if (card.is_outlier) {
    const model::Outlier& worst = *overview.outliers().at({card.run.host, card.result.device.selector}).front();
    links.emplace_back(sections.anchor_of_failures(), describe(worst));
  }
  for (const Block& block : blocks_of(card.result)) {
    if (block.kind != BlockKind::fixed && !block.checks.empty())
      links.emplace_back(sections.anchor_of(*block.checks.front()), block.name);
  }
  if (links.empty()) return {};
  const Fitted list = fit(links, kTroublesBudget, [](const auto& link) {
    return fmt::format("<li><a href=\"#{}\">{}</a></li>", link.first, escape_html(clip(link.second, 150)));
  });
  return fmt::format("<ul>{}</ul>{}", list.text, and_more(list.left_out));
}

/// All that a large fleet knows of a card. It leaves the element open.
std::string opening_of(const Overview& overview, const Card& card, const std::string& id,
                       const PageSections& sections) {
  const Mark mark = mark_of(card.tally);
  return fmt::format(
      "<details id=\"{}\" class=\"card\" data-verdict=\"{}\"{}><summary><b>{} {}</b> {}: {}</summary>{}{}", id,
      name_of(mark), overview.cards().size() == 1 ? " open" : "", symbol_of(mark), verdict_in_words(card.tally),
      escape_html(card.label), counts_in(card.tally), troubles_of(overview, card, sections),
      render_contents(identity_of(card)));
}

std::string description_of(const model::DeviceResult& result) {
  return render_part(traits_of(result)) + render_part(verdicts_of_curves(result)) + render_part(cliffs_of(result)) +
         plots_of_card(result) + render_part(lone_measurements_of(result));
}

std::string card_cell(Mark mark, const std::string& anchor, const std::string& text) {
  return fmt::format(R"(<a{0} data-verdict="{1}" title="{2}" aria-label="{2}">{3}</a>)",
                     anchor.empty() ? "" : fmt::format(" href=\"#{}\"", anchor), name_of(mark), escape_html(text),
                     symbol_of(mark));
}

/// A host that failed by itself, or that has no card, gets a cell of its own.
std::string cells_of_host(const Host& host, const PageSections& sections, const CardDetails& details) {
  const std::string name = clip(host.run.host, 200);
  std::string cells;
  const auto& problems = host.run.problems;
  const auto red = std::ranges::find_if(problems, [](const model::Problem& one) { return is_red(one.verdict); });
  if (red != problems.end()) {
    cells = card_cell(Mark::failed, sections.anchor_of_failures(), fmt::format("{}: {}", name, gist_of(red->message)));
  } else if (host.cards.empty()) {
    cells = card_cell(Mark::open, "", name + ": no card");
  }
  for (const Card& card : host.cards) {
    const auto id = details.ids.find(&card);
    cells += card_cell(mark_of(card.tally), id == details.ids.end() ? "" : id->second,
                       fmt::format("{}: {}", card.label, verdict_in_words(card.tally)));
  }
  return fmt::format("<span class=\"host\"><span title=\"{0}\">{0}</span>&#160;<span>{1}</span></span>\n",
                     escape_html(name), cells);
}

/// The class that gives cells and names as much room as the first screen can spare.
std::string_view density_of(const std::vector<const Host*>& hosts) {
  constexpr std::size_t kFewHosts = 60;
  constexpr std::size_t kShortName = 7;
  if (hosts.size() <= kFewHosts) return " few";
  return std::ranges::any_of(hosts, [](const Host* host) { return host->run.host.size() > kShortName; }) ? " long-names"
                                                                                                         : "";
}

}  // namespace

std::vector<const Card*> cards_by_urgency(const Overview& overview) {
  std::vector<const Card*> cards = overview.cards();
  std::ranges::stable_sort(cards, {}, [](const Card* card) { return mark_of(card->tally); });
  return cards;
}

CardDetails details_of_cards(const Overview& overview, const PageSections& sections, const Card* pictured) {
  constexpr std::string_view kClosing = "</details>\n";
  const std::vector<const Card*> cards = cards_by_urgency(overview);
  CardDetails details;
  std::vector<std::string> openings;
  std::size_t taken = 0;
  for (const Card* card : cards) {
    const std::string id = fmt::format("c{}", openings.size() + 1);
    std::string opening = opening_of(overview, *card, id, sections);
    if (taken + opening.size() + kClosing.size() > kCardsBudget) break;
    taken += opening.size() + kClosing.size();
    openings.push_back(std::move(opening));
    details.ids[card] = id;
  }
  for (std::size_t place = 0; place < openings.size(); ++place) {
    const model::DeviceResult& result = cards[place]->result;
    std::string rest;
    if (taken <= kCardsBudget && result.unlisted_groups().empty()) {
      rest = (cards[place] == pictured ? "" : command_grid(result, sections)) + description_of(result);
      taken += rest.size();
    }
    if (taken > kCardsBudget) rest = "<p>The rest is in results.json.</p>";
    details.html += fmt::format("{}{}{}", openings[place], rest, kClosing);
  }
  details.html += and_more(cards.size() - openings.size());
  return details;
}

std::string card_grid(const Overview& overview, const PageSections& sections, const CardDetails& details) {
  std::vector<const Host*> hosts;
  for (const Host& host : overview.hosts()) {
    if (!host.run.host.empty()) hosts.push_back(&host);
  }
  std::ranges::stable_sort(hosts, {}, [](const Host* host) { return mark_of(host->tally); });
  const Fitted grid =
      fit(hosts, kCardGridBudget, [&](const Host* host) { return cells_of_host(*host, sections, details); });
  std::string legend;
  for (const Mark mark : {Mark::failed, Mark::outlier, Mark::open, Mark::passed}) {
    const auto count =
        std::ranges::count(overview.cards(), mark, [](const Card* card) { return mark_of(card->tally); });
    legend += fmt::format("<span><b class=\"{}\">{}</b> {}: {}</span> ", name_of(mark), symbol_of(mark),
                          mark == Mark::open ? "not judged" : name_of(mark), count);
  }
  return fmt::format("<p class=\"legend\">{}</p>\n<div class=\"hosts{}\">\n{}</div>\n{}", legend, density_of(hosts),
                     grid.text, and_more(grid.left_out));
}

}  // namespace clgate::report
