#include "report/console.hpp"

#include <fmt/format.h>

#include <numeric>

#include "model/text.hpp"
#include "report/device_description.hpp"

namespace clgate::report {
namespace {

/// A log that is longer than this is not read. The files have the rest.
constexpr std::size_t kBudget = 60'000;

/// The remarks of a green run, so that with its other lines it fits on a screen of 25.
constexpr std::size_t kLinesOfGreenRemarks = 19;

enum class Colour { red = 31, green = 32, yellow = 33 };

std::string paint(const std::string& text, Colour colour, const Style& style) {
  return style.colour ? fmt::format("\x1b[1;{}m{}\x1b[0m", static_cast<int>(colour), text) : text;
}

/// Keeps its spaces, as a command or a dump must, but cannot start a line of its own.
std::string one_line(std::string_view text) {
  std::string line = model::clean_text(text);
  std::ranges::replace(line, '\n', ' ');
  return line;
}

std::string indented(const std::string& line) { return fmt::format("  {}\n", one_line(line)); }

std::string render_failure(const Finding& finding, const Style& style) {
  std::string text =
      fmt::format("{} {}\n", paint(finding.tag, finding.tag == kFixedTag ? Colour::green : Colour::red, style),
                  one_line(finding.title));
  for (const std::string& line : finding.lines) text += indented(line);
  if (!finding.reproducer.empty()) text += indented("reproducer: " + finding.reproducer);
  if (!finding.why_no_reproducer.empty()) text += indented("no C program: " + finding.why_no_reproducer);
  for (const std::string& file : finding.files) text += indented("see: " + file);
  if (!finding.rerun.empty()) text += indented("rerun: " + finding.rerun);
  return text;
}

std::string render_trait(const Finding& finding) {
  std::string text = indented(finding.title);
  for (const std::string& line : finding.lines) text += indented("    " + line);
  return text;
}

Fitted render_table(const Section& table, std::size_t budget) {
  std::vector<std::size_t> widths;
  widths.reserve(table.columns.size());
  for (const std::string& column : table.columns) widths.push_back(column.size());
  for (const Row& row : table.rows) {
    for (std::size_t index = 0; index < row.size(); ++index) widths[index] = std::max(widths[index], row[index].size());
  }
  const auto render_row = [&](const Row& row) {
    std::string line;
    for (std::size_t index = 0; index < row.size(); ++index) {
      line += fmt::format("{:<{}}  ", one_line(row[index]), widths[index]);
    }
    return fmt::format("  {}\n", model::trim(line));
  };
  Fitted rows = fit(table.rows, budget, render_row);
  rows.text.insert(0, render_row(table.columns));
  return rows;
}

std::string render(const Section& section, std::size_t budget, const Style& style) {
  if (section.empty()) return {};
  if (section.is_folded && !style.verbose) return fmt::format("{} (--verbose lists them)\n\n", one_line(section.title));
  const bool failures = !section.findings.empty() && !section.findings.front().tag.empty();
  Fitted body;
  if (failures) {
    body = fit(section.findings, budget, [&](const Finding& finding) { return render_failure(finding, style) + '\n'; });
  } else if (!section.findings.empty()) {
    body = fit(section.findings, budget, render_trait);
  } else {
    body = section.rows.empty() ? fit(section.remarks, budget, indented) : render_table(section, budget);
  }
  if (body.left_out > 0) body.text += fmt::format("  ... and {} more in results.json\n", body.left_out);
  return failures ? body.text : fmt::format("{}:\n{}\n", one_line(section.title), body.text);
}

Colour colour_of(model::ExitStatus status) {
  if (status == model::ExitStatus::passed) return Colour::green;
  return status == model::ExitStatus::failed ? Colour::red : Colour::yellow;
}

/// Cuts the longest lists first. A section keeps its title and its first remark.
std::string render_briefly(std::vector<Section> sections, std::size_t lines, const Style& style) {
  std::vector<std::size_t> shown;
  shown.reserve(sections.size());
  for (const Section& section : sections) shown.push_back(section.remarks.size());
  while (std::accumulate(shown.begin(), shown.end(), sections.size()) > lines && std::ranges::max(shown) > 1)
    --*std::ranges::max_element(shown);
  std::string text;
  for (std::size_t index = 0; index < sections.size(); ++index) {
    Section& section = sections[index];
    section.is_folded = false;
    if (const std::size_t all = section.remarks.size(); shown[index] < all) {
      section.title += fmt::format(" ({} of {} remarks; --verbose shows all)", shown[index], all);
      section.remarks.resize(shown[index]);
    }
    text += render(section, kBudget / sections.size(), style);
    text.pop_back();
  }
  return text;
}

std::string render_rates(const model::DeviceResult& result) {
  std::string text;
  for (const Series& series : series_of(result)) text += render(table_of(series), kBudget, {});
  return text + render(lone_measurements_of(result), kBudget, {}) + render(cliffs_of(result), kBudget, {}) +
         render(verdicts_of_curves(result), kBudget, {});
}

}  // namespace

std::string console_report(const Overview& overview, const Style& style) {
  const Outline outline = outline_of(overview);
  std::string text;
  if (style.verbose) {
    for (const Card* card : overview.cards())
      text += render(identity_of(*card), kBudget, {}) + render_rates(card->result);
  }
  if (!style.verbose && overview.tally().status() == model::ExitStatus::passed) {
    // Each card had a line when its checks began.
    text = render_briefly(outline.sections,
                          kLinesOfGreenRemarks - std::min(kLinesOfGreenRemarks, overview.cards().size()), style);
  } else {
    text += share_out(outline.sections, kBudget,
                      [&](const Section& section, std::size_t budget) { return render(section, budget, style); });
  }
  if (!style.folder.empty()) text += fmt::format("Reports are in {}\n", one_line(style.folder));
  const std::string verdict =
      fmt::format("{}: {} {}\n", paint(outline.verdict, colour_of(overview.tally().status()), style), outline.counts,
                  one_line(outline.scope));
  std::string next;
  for (const NextStep& command : outline.next) next += fmt::format("{}:\n{}", command.purpose, indented(command.text));
  return text + (overview.tally().status() == model::ExitStatus::failed ? verdict + next : next + verdict);
}

std::string console_report(const model::Results& results, const Style& style) {
  return console_report(Overview(results), style);
}

std::string describe_report(const model::Results& results) {
  const Overview overview(results);
  std::string text;
  const auto add = [&](const Section& section) { text += render(section, kBudget, {}); };
  for (const Card* card : overview.cards()) {
    add(identity_of(*card));
    add(traits_of(card->result));
    text += render_rates(card->result);
  }
  add(unchecked_of(overview, model::Cause::no_baseline));
  add(failures_of(overview));
  if (text.ends_with("\n\n")) text.pop_back();
  return text;
}

}  // namespace clgate::report
