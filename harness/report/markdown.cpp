#include <fmt/format.h>

#include "model/text.hpp"
#include "report/formats.hpp"
#include "report/outline.hpp"
#include "report/wording.hpp"

namespace clgate::report {
namespace {

// With the verdict and the headings, these stay under 60,000 characters.
constexpr std::size_t kMarkdownBudget = 48'000;
constexpr std::size_t kCommandsBudget = 4'000;

/// Text that stays text: no markup, no HTML, and no link, mention or emoji that GitHub would make of it.
std::string escape(std::string_view text) {
  const std::string line = model::clean_line(text);
  std::string escaped;
  for (std::size_t index = 0; index < line.size(); ++index) {
    const char letter = line[index];
    const std::string_view rest = std::string_view(line).substr(index);
    if (letter == '<' || letter == '&') {
      escaped += letter == '<' ? "&lt;" : "&amp;";
      continue;
    }
    const bool starts_block = index == 0 && std::string_view("-+>=").find(letter) != std::string_view::npos;
    if (starts_block || std::string_view("\\`*_[]|~#$").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
    // Mentions and bare links are found after escapes are read, so only an invisible character stops them.
    if (letter == '@' || rest.starts_with("://") || rest.starts_with("www.")) escaped += "&#8203;";
  }
  return escaped;
}

std::string render_markdown_finding(const Finding& finding) {
  std::string text = fmt::format("{} {}\n", finding.tag, finding.title);
  for (const std::string& line : finding.lines) text += fmt::format("  {}\n", line);
  text = clip(model::trim(text), 4000);
  if (!finding.reproducer.empty()) text += "\n  reproducer: " + clip(finding.reproducer, 400);
  if (!finding.why_no_reproducer.empty()) text += "\n  no C program: " + clip(finding.why_no_reproducer, 400);
  if (!finding.files.empty()) text += "\n  see: " + clip(model::join(finding.files, ", "), 800);
  if (!finding.rerun.empty()) text += "\n  rerun: " + clip(finding.rerun, 2000);
  if (finding.for_tracker.empty()) return code_block(text);
  return fmt::format("{}<details><summary>For the driver's tracker</summary>\n\n{}</details>\n\n", code_block(text),
                     code_block(finding.for_tracker));
}

std::string render_markdown_row(const Row& row) {
  std::string text = "|";
  for (const std::string& cell : row) text += fmt::format(" {} |", escape(cell));
  return text + '\n';
}

std::string render_markdown_section(const Section& section, std::size_t budget) {
  std::string text = section.is_folded
                         ? fmt::format("{}\n\n<details><summary>Each of them</summary>\n\n", escape(section.title))
                         : fmt::format("### {}\n\n", section.title);
  Fitted body;
  if (!section.findings.empty()) {
    body = fit(section.findings, budget, render_markdown_finding);
  } else if (section.rows.empty()) {
    body =
        fit(section.remarks, budget, [](const std::string& remark) { return fmt::format("- {}\n", escape(remark)); });
  } else {
    text += render_markdown_row(section.columns) + '|';
    for (std::size_t column = 0; column < section.columns.size(); ++column) text += "---|";
    text += '\n';
    body = fit(section.rows, budget, render_markdown_row);
  }
  text += body.text + (body.text.ends_with("\n\n") ? "" : "\n");
  if (body.left_out > 0) text += fmt::format("... and {} more in report.html and results.json.\n\n", body.left_out);
  return section.is_folded ? text + "</details>\n\n" : text;
}

}  // namespace

std::string markdown_report(const Overview& overview) {
  const Outline outline = outline_of(overview);
  const Fitted next = fit(outline.next, kCommandsBudget, [](const NextStep& command) {
    return fmt::format("{}:\n\n{}", command.purpose, code_block(command.text));
  });
  return fmt::format("## clgate: {}\n\n{} {}\n\n{}{}{}", outline.verdict, outline.counts,
                     escape(clip(outline.scope, 600)),
                     share_out(outline.sections, kMarkdownBudget, render_markdown_section),
                     next.text.empty() ? "" : "### Next\n\n", next.text);
}

}  // namespace clgate::report
