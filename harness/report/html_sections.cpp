#include "report/html_sections.hpp"

#include <fmt/format.h>

#include <cctype>
#include <optional>
#include <span>

#include "report/html_plots.hpp"
#include "report/html_text.hpp"
#include "report/wording.hpp"

namespace clgate::report {
namespace {

/// By the first words of a tag, of a remark on a fleet, of a host's verdict, or of a section's title.
std::optional<Mark> mark_in(std::string_view text) {
  constexpr auto kOpenings = std::to_array<std::pair<std::string_view, Mark>>({
      {"FAIL", Mark::failed},
      {"ERROR", Mark::failed},
      {"CHANGED", Mark::failed},
      {"failed", Mark::failed},
      {"missing", Mark::failed},
      {"OUTLIER", Mark::outlier},
      {"outlier", Mark::outlier},
      {"OPEN", Mark::open},
      {"Not checked", Mark::open},
      {"The run cannot vouch", Mark::open},
      {kFixedTag, Mark::fixed},
      {"Excused", Mark::known},
      {"Passed", Mark::passed},
      {"passed", Mark::passed},
  });
  for (const auto& [opening, mark] : kOpenings) {
    if (text.starts_with(opening)) return mark;
  }
  return std::nullopt;
}

/// Always a relative path, whatever the text: it cannot name a scheme or another host.
std::string link_to(const char* label, const std::string& file) {
  std::string target = "./";
  for (const char letter : clip(file, 1000)) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool plain = std::isalnum(byte) != 0 || std::string_view("/._-").find(letter) != std::string_view::npos;
    target += plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return fmt::format("<span>{}: <a href=\"{}\">{}</a></span> ", label, target, escape_html(clip(file, 1000)));
}

/// Of a finding or of a check.
std::string how_to_repeat(const auto& failure) {
  std::string files = failure.reproducer.empty() ? "" : link_to("reproducer", failure.reproducer);
  if (!failure.why_no_reproducer.empty())
    files = escape_html("no C program: " + clip(failure.why_no_reproducer, 400) + ". ");
  for (const std::string& file : failure.files) files += link_to("see", file);
  return (failure.rerun.empty() ? "" : command_block(failure.rerun)) +
         (files.empty() ? "" : fmt::format("<p class=\"files\">{}</p>", files));
}

std::string folded(std::string_view summary, std::string_view html) {
  return fmt::format("<details><summary>{}</summary>{}</details>", escape_html(summary), html);
}

/// The first items as they are, and the others folded, unless that would hide just one.
template <class Render>
std::string fold_after(std::size_t shown, const std::vector<std::string>& lines, Render render) {
  if (lines.size() <= shown + 1) return render(lines);
  const auto cut = lines.begin() + static_cast<std::ptrdiff_t>(shown);
  return render(std::vector(lines.begin(), cut)) +
         folded(fmt::format("{} more lines", lines.size() - shown), render(std::vector(cut, lines.end())));
}

std::string render_others(const Finding& finding) {
  const Checks& others = finding.others;
  if (others.empty()) return {};
  const Fitted list = fit(others, kPartBudget, [](const model::CheckResult* check) {
    return fmt::format("<li><b>{}</b>: {}{}</li>\n", escape_html(clip(check->info.id, 400)),
                       escape_html(gist_of(message_of(*check))), how_to_repeat(*check));
  });
  return folded((finding.story != nullptr ? "The " : "The other ") + model::count_of(others.size(), "case", "cases"),
                fmt::format("<ul>\n{}</ul>{}", list.text, and_more(list.left_out)));
}

/// In a text area, "select all" takes the report and nothing else, with no script. Parsers drop its first line feed.
std::string render_for_tracker(const Finding& finding) {
  if (finding.for_tracker.empty()) return {};
  return folded("For the driver's tracker",
                fmt::format("<textarea readonly rows=\"12\" cols=\"100\" aria-label=\"The report, in Markdown\">\n{}"
                            "</textarea>",
                            escape_html(clip(finding.for_tracker, 65'000))));
}

std::string render_failure_block(const Finding& finding, const std::string& id) {
  constexpr std::size_t kLinesShown = 8;
  const Mark mark = mark_in(finding.tag).value_or(Mark::failed);
  const std::string lines = fold_after(kLinesShown, finding.lines, [](const std::vector<std::string>& some) {
    return fmt::format("<pre wrap>{}</pre>", escape_html(model::join(some, "\n")));
  });
  return fmt::format("<article id=\"{}\" data-verdict=\"{}\"><h3><strong>{} {}</strong> {}</h3>{}{}{}{}{}</article>\n",
                     id, name_of(mark), symbol_of(mark), escape_html(finding.tag), escape_html(finding.title), lines,
                     plots_of_story(finding), how_to_repeat(finding), render_others(finding),
                     render_for_tracker(finding));
}

/// Makes an element one that the filter finds.
std::string entry_attribute(std::optional<Mark> mark) {
  return fmt::format(" data-verdict=\"{}\"", mark ? name_of(*mark) : "");
}

/// `entries_of` is the section of the page that they are entries of, or null within a card.
std::string render_remark_list(const std::vector<std::string>& remarks, std::size_t budget, const Section* entries_of) {
  const Fitted list = fit(remarks, budget, [&](const std::string& remark) {
    if (entries_of == nullptr) return fmt::format("<li>{}</li>\n", escape_html(remark));
    const std::optional<Mark> mark = mark_in(entries_of->title == kFleetFindings ? remark : entries_of->title);
    return fmt::format("<li{}>{}</li>\n", entry_attribute(mark), escape_html(remark));
  });
  return fmt::format("<ul>\n{}</ul>\n{}", list.text, and_more(list.left_out));
}

std::string render_html_table(const Section& section, std::size_t budget, bool has_entries) {
  const auto cells_of = [](const Row& row, std::string_view cell) {
    std::string html;
    for (const std::string& text : row) html += fmt::format("<{0}>{1}</{0}>", cell, escape_html(text));
    return html;
  };
  const std::size_t verdict = std::ranges::find(section.columns, "Verdict") - section.columns.begin();
  const Fitted rows = fit(section.rows, budget, [&](const Row& row) {
    const auto mark = verdict < row.size() ? mark_in(row[verdict]) : std::nullopt;
    return fmt::format("<tr{}>{}</tr>\n", has_entries ? entry_attribute(mark.value_or(Mark::open)) : "",
                       cells_of(row, "td"));
  });
  return fmt::format(
      "<div class=\"wide\"><table border=\"1\" cellpadding=\"4\" cellspacing=\"0\">\n<tr>{}</tr>\n{}</table></div>\n{}",
      cells_of(section.columns, "th"), rows.text, and_more(rows.left_out));
}

}  // namespace

std::string PageSections::render_findings(const Section& section, std::size_t budget) {
  const auto id_of = [first = findings_.size(), &section](const Finding& finding) {
    return fmt::format("f{}", first + (&finding - section.findings.data()) + 1);
  };
  const Fitted blocks = fit(section.findings, budget,
                            [&](const Finding& finding) { return render_failure_block(finding, id_of(finding)); });
  for (const Finding& finding : std::span(section.findings).first(section.findings.size() - blocks.left_out)) {
    const std::string id = id_of(finding);
    findings_.push_back({&finding, id});
    Checks checks = finding.others;
    if (finding.check != nullptr) checks.push_back(finding.check);
    for (const model::CheckResult* check : checks) {
      by_check_.emplace(check, id);
      by_id_.emplace(check->info.id, id);
    }
  }
  return blocks.text + and_more(blocks.left_out);
}

std::string PageSections::render(const Section& section, std::size_t budget) {
  std::string body;
  if (!section.findings.empty()) {
    body = render_findings(section, budget);
    failures_ = fmt::format("s{}", sections_ + 1);
  } else if (!section.rows.empty()) {
    body = render_html_table(section, budget, true);
  } else {
    body = render_remark_list(section.remarks, budget, &section);
  }
  return wrap(section.title, section.is_folded ? folded(section.title, body)
                                               : fmt::format("<h2>{}</h2>\n{}", escape_html(section.title), body));
}

std::string PageSections::render_briefly(const Section& section) {
  constexpr std::size_t kRemarksShown = 4;
  constexpr std::size_t kBriefBudget = 100'000;
  return fmt::format("<section><h2>{}</h2>\n{}</section>\n", escape_html(section.title),
                     fold_after(kRemarksShown, section.remarks, [&](const std::vector<std::string>& some) {
                       return render_remark_list(some, kBriefBudget, &section);
                     }));
}

std::string PageSections::wrap(const std::string& title, const std::string& html) {
  if (html.empty()) return {};
  links_ +=
      fmt::format("<a href=\"#s{}\">{}</a> ", ++sections_, escape_html(title.substr(0, title.find_first_of(":,"))));
  return fmt::format("<section id=\"s{}\">{}</section>\n", sections_, html);
}

std::string PageSections::anchor_of(const model::CheckResult& check) const {
  if (const auto own = by_check_.find(&check); own != by_check_.end()) return own->second;
  const auto alike = by_id_.find(check.info.id);
  return alike != by_id_.end() ? alike->second : failures_;
}

std::string render_contents(const Section& section) {
  if (!section.rows.empty()) return render_html_table(section, kPartBudget, false);
  if (section.findings.empty()) return render_remark_list(section.remarks, kPartBudget, nullptr);
  const Fitted terms = fit(section.findings, kPartBudget, [](const Finding& finding) {
    return fmt::format("<dt>{}</dt><dd>{}</dd>\n", escape_html(finding.title),
                       escape_html(model::join(finding.lines, "\n")));
  });
  return fmt::format("<dl>\n{}</dl>\n{}", terms.text, and_more(terms.left_out));
}

std::string render_part(const Section& section) {
  return section.empty() ? "" : fmt::format("<h3>{}</h3>\n{}", escape_html(section.title), render_contents(section));
}

}  // namespace clgate::report
