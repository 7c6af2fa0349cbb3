// The layout of report.html. Jenkins blocks styles and scripts by default, so the markup alone must carry the meaning.
// The style sheet arranges it, and the script adds the filter.

#include <fmt/format.h>

#include <span>

#include "report/formats.hpp"
#include "report/html_cards.hpp"
#include "report/html_grid.hpp"
#include "report/html_plots.hpp"
#include "report/html_text.hpp"
#include "report/wording.hpp"

namespace clgate::report {
namespace {

/// The history gets what the other parts leave of the page's budget.
constexpr std::size_t kPageBudget = 4'900'000;
constexpr std::size_t kSectionsBudget = 1'700'000;

std::string_view page_asset(std::string_view stem) {
  static const std::map<std::string_view, std::string_view> assets{
#include "html_script.inc"
#include "html_style.inc"
  };
  return assets.at(stem);
}

std::string render_header(const Overview& overview, const Outline& outline) {
  const Mark mark = mark_of(overview.tally()) == Mark::outlier ? Mark::failed : mark_of(overview.tally());
  std::string origin;
  if (!overview.is_fleet() && !overview.hosts().empty() && !overview.hosts().front().run.started.empty()) {
    const model::HostRun& run = overview.hosts().front().run;
    origin = fmt::format("{}, kernel {}, {}, clgate {}", run.host, run.kernel, run.started, run.version);
  }
  return fmt::format(
      "<header class=\"{}\"><h1><span aria-hidden=\"true\">{}</span> clgate: {}</h1>\n"
      "<p>{} {}<br/><small>{}</small></p></header>\n",
      name_of(mark), symbol_of(mark), outline.verdict, outline.counts, escape_html(outline.scope),
      escape_html(clip(origin, 600)));
}

/// Removes the section whose title starts like this, to show it elsewhere. Empty if there is none.
Section take_section(std::vector<Section>& sections, std::string_view opening) {
  const auto found = std::ranges::find_if(sections, [&](const Section& one) { return one.title.starts_with(opening); });
  if (found == sections.end()) return {};
  Section section = std::move(*found);
  sections.erase(found);
  return section;
}

std::string render_changes(const Overview& overview, Section changes) {
  if (overview.cards().empty()) return {};
  if (changes.empty()) {
    const bool has_baseline =
        std::ranges::any_of(overview.cards(), [](const Card* card) { return !card->result.baseline.empty(); });
    changes = {.title = "What changed",
               .remarks = {has_baseline ? "no change of driver, kernel or link" : "there is no baseline to tell by"}};
  }
  return PageSections::render_briefly(changes);
}

/// A line for each of the first blocks.
std::string render_headlines(const PageSections& sections) {
  constexpr std::size_t kMostLines = 4;
  const auto& findings = sections.findings();
  if (findings.empty()) return {};
  std::string lines;
  for (const auto& [finding, id] : std::span(findings).first(std::min(findings.size(), kMostLines))) {
    const bool is_titled_by_id = finding->check != nullptr && !finding->lines.empty();
    lines += fmt::format(
        "<li><a href=\"#{}\"><b>{}</b> {}</a></li>\n", id, escape_html(finding->tag),
        escape_html(is_titled_by_id ? fmt::format("{}: {}", model::family_of(clip(finding->check->info.id, 400)),
                                                  gist_of(finding->lines.front()))
                                    : finding->title));
  }
  if (findings.size() > kMostLines) {
    lines += fmt::format("<li><a href=\"#{}\">and {} more</a></li>\n", findings[kMostLines].id,
                         findings.size() - kMostLines);
  }
  return fmt::format("<section><h2>Findings</h2>\n<ul class=\"headlines\">\n{}</ul></section>\n", lines);
}

/// Empty if `html` is.
std::string titled_picture(std::string_view title, const std::string& html) {
  return html.empty() ? "" : fmt::format("<section><h2>{}</h2>\n{}</section>\n", escape_html(title), html);
}

std::string render_pictures(const Card& card, const PageSections& sections, bool is_one_of_several) {
  const std::string of_card = is_one_of_several ? " on " + card.label : "";
  return fmt::format("<div class=\"pair pictures\">\n{}{}</div>\n",
                     titled_picture("Objects and commands" + of_card, command_grid(card.result, sections)),
                     titled_picture("Readback" + of_card, plots_of_readback(card.result)));
}

std::string render_next(const std::vector<NextStep>& commands) {
  std::string html = commands.empty() ? "" : "<h2>Next</h2>\n";
  for (const NextStep& command : commands) {
    html += fmt::format("<p>{}:</p>{}\n", command.purpose, command_block(command.text));
  }
  return html;
}

}  // namespace

std::string html_report(const Overview& overview) {
  Outline outline = outline_of(overview);
  const std::string changes = render_changes(overview, take_section(outline.sections, "Since the"));
  const bool has_blocks = std::ranges::any_of(outline.sections, [](const auto& one) { return !one.findings.empty(); });
  Section gist = take_section(outline.sections, kFleetFindings);
  if (gist.empty() && !has_blocks) gist = take_section(outline.sections, "The run cannot vouch");

  // The first screen links to what follows it, and so is rendered last.
  PageSections sections;
  std::string rest = share_out(outline.sections, kSectionsBudget, [&](const Section& section, std::size_t budget) {
    return sections.render(section, budget);
  });
  rest += sections.wrap("Next", render_next(outline.next));
  const std::size_t cards = overview.cards().size();
  const Card* pictured = overview.is_fleet() || cards == 0 ? nullptr : cards_by_urgency(overview).front();
  const CardDetails details = details_of_cards(overview, sections, pictured);

  std::string news = (gist.empty() ? render_headlines(sections) : PageSections::render_briefly(gist)) + changes;
  std::string first;
  if (overview.is_fleet()) {
    first = titled_picture("Cards by host", card_grid(overview, sections, details));
  } else if (cards > 1) {
    news += titled_picture("Cards", card_grid(overview, sections, details));
  }
  first.insert(0, fmt::format("<div class=\"pair news\">\n{}</div>\n", news));
  if (pictured != nullptr) first += render_pictures(*pictured, sections, cards > 1);

  const std::size_t taken = first.size() + rest.size() + details.html.size();
  rest += sections.wrap("History", plots_of_history(overview.trends(), kPageBudget - std::min(taken, kPageBudget)));
  if (cards > 0) {
    const std::string title = cards == 1 ? "The card" : "Each card";
    rest += sections.wrap(title, fmt::format("<h2>{}</h2>\n{}", title, details.html));
  }
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"/>\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
      "<title>clgate: {}</title>\n<style>\n{}</style></head>\n<body>{}<nav><p>{}</p></nav>\n<main>\n{}{}</main>\n"
      "<script>\n{}</script></body></html>\n",
      outline.verdict, page_asset("html_style"), render_header(overview, outline), sections.links(), first, rest,
      page_asset("html_script"));
}

}  // namespace clgate::report
