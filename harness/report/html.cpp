// Jenkins blocks styles and scripts by default, so the markup alone must carry the meaning. CSS only adorns it.

#include <fmt/format.h>

#include <cctype>

#include "report/formats.hpp"
#include "report/plot.hpp"
#include "report/wording.hpp"

namespace clgate::report {
namespace {

// Together they stay under 5 MB.
constexpr std::size_t kHtmlBudget = 1'700'000;
constexpr std::size_t kHistoryBudget = 1'200'000;
constexpr std::size_t kCardsBudget = 1'900'000;
constexpr std::size_t kPartBudget = 400'000;

constexpr std::string_view kStyle = R"(
body{font:15px/1.5 system-ui,sans-serif;color:#1f2328;background:#fff;max-width:1000px;margin:0 auto;padding:16px}
header{border-left:8px solid #9a6700;background:#fff8e1;padding:12px 20px;border-radius:6px}
header.passed{border-color:#1a7f37;background:#e9f8ec}
header.failed{border-color:#cf222e;background:#ffefee}
h1,header p{margin:2px 0}
h2{border-bottom:1px solid #d0d7de;margin-top:32px;font-size:21px}
article{border-left:4px solid #cf222e;padding-left:14px;margin:18px 0}
article h3{font-size:15px;margin:0}
article strong{color:#cf222e}
article.fixed{border-color:#1a7f37}
article.fixed strong{color:#1a7f37}
pre{background:#f6f8fa;padding:8px 12px;margin:6px 0;border-radius:6px;white-space:pre-wrap;font-size:13px}
pre,h3,li,td{overflow-wrap:anywhere}
table{border-collapse:collapse;border:0;font-size:13px;font-variant-numeric:tabular-nums}
th,td{border:0;border-bottom:1px solid #e3e6ea;text-align:left;padding:3px 12px 3px 0}
dt{font-weight:600;margin-top:8px}
dd{margin-left:20px;color:#57606a}
summary{cursor:pointer;color:#0b5cad}
.plots{display:flex;flex-wrap:wrap;gap:12px 32px}
figure{margin:0;width:460px;max-width:100%;overflow-x:auto}
figure>svg{max-width:100%;height:auto}
figure td{white-space:nowrap}
.legend span{white-space:nowrap;font-size:13px}
)";

/// Always a relative path, whatever the text: it cannot name a scheme or another host.
std::string link_to(const char* label, const std::string& file) {
  std::string target = "./";
  for (const char letter : clip(file, 1000)) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool plain = std::isalnum(byte) != 0 || std::string_view("/._-").find(letter) != std::string_view::npos;
    target += plain ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return fmt::format("<p>{}: <a href=\"{}\">{}</a></p>", label, target, escape_html(clip(file, 1000)));
}

std::string command_block(const std::string& command) {
  return fmt::format("<pre><code>{}</code></pre>", escape_html(clip(command, 4000)));
}

/// Of a finding or of a check.
std::string how_to_repeat(const auto& failure) {
  std::string html = failure.rerun.empty() ? "" : command_block(failure.rerun);
  if (!failure.reproducer.empty()) html += link_to("reproducer", failure.reproducer);
  for (const std::string& file : failure.files) html += link_to("see", file);
  return html;
}

std::string and_more(std::size_t left_out) {
  return left_out == 0 ? "" : fmt::format("<p>... and {} more in results.json.</p>\n", left_out);
}

std::string render_others(const Finding& finding) {
  const Checks& others = finding.others;
  if (others.empty()) return {};
  const Fitted list = fit(others, kPartBudget, [](const model::CheckResult* check) {
    return fmt::format("<li><b>{}</b>: {}{}</li>\n", escape_html(clip(check->info.id, 400)),
                       escape_html(gist_of(message_of(*check))), how_to_repeat(*check));
  });
  return fmt::format("<details><summary>The {}{} cases</summary><ul>\n{}</ul>{}</details>",
                     finding.story != nullptr ? "" : "other ", others.size(), list.text, and_more(list.left_out));
}

/// The series of the story's first checks.
std::string render_curves(const Finding& finding) {
  constexpr std::size_t kMostPlots = 2;
  if (finding.story == nullptr) return {};
  std::vector<Series> all = series_of(*finding.device);
  std::string figures;
  std::size_t drawn = 0;
  for (const std::string& id : finding.story->checks) {
    const auto series = std::ranges::find_if(all, [&](const Series& one) {
      return std::ranges::any_of(one.points, [&](const SeriesPoint& point) { return point.check.info.id == id; });
    });
    if (series == all.end()) continue;
    figures += fmt::format("<figure><figcaption><b>{}</b></figcaption>{}</figure>\n",
                           escape_html(clip(series->name, 200)), plot(*series, finding.device->device.ceiling));
    all.erase(series);
    if (++drawn == kMostPlots) break;
  }
  return figures.empty() ? "" : fmt::format("<div class=\"plots\">\n{}</div>{}", figures, plot_legend());
}

std::string render_html_finding(const Finding& finding) {
  std::string lines;
  for (const std::string& line : finding.lines) lines += escape_html(line) + '\n';
  if (finding.tag.empty()) return fmt::format("<dl><dt>{}</dt><dd>{}</dd></dl>\n", escape_html(finding.title), lines);
  return fmt::format("<article{}><h3><strong>{}</strong> {}</h3><pre>{}</pre>{}{}{}</article>\n",
                     finding.tag == kFixedTag ? " class=\"fixed\"" : "", finding.tag, escape_html(finding.title), lines,
                     render_curves(finding), how_to_repeat(finding), render_others(finding));
}

std::string render_html_row(const Row& row, std::string_view cell) {
  std::string html = "<tr>";
  for (const std::string& text : row) html += fmt::format("<{0}>{1}</{0}>", cell, escape_html(text));
  return html + "</tr>\n";
}

std::string render_body(const Section& section, std::size_t budget) {
  Fitted body;
  if (!section.findings.empty()) {
    body = fit(section.findings, budget, render_html_finding);
  } else if (section.rows.empty()) {
    body = fit(section.remarks, budget,
               [](const std::string& remark) { return fmt::format("<li>{}</li>\n", escape_html(remark)); });
    body.text = fmt::format("<ul>\n{}</ul>\n", body.text);
  } else {
    body = fit(section.rows, budget, [](const Row& row) { return render_html_row(row, "td"); });
    body.text = fmt::format("<table border=\"1\" cellpadding=\"4\" cellspacing=\"0\">\n{}{}</table>\n",
                            render_html_row(section.columns, "th"), body.text);
  }
  return body.text + and_more(body.left_out);
}

std::string render_html_section(const Section& section, std::size_t budget, std::string_view heading) {
  if (section.empty()) return {};
  if (section.is_folded) {
    return fmt::format("<details><summary>{}</summary>{}</details>\n", escape_html(section.title),
                       render_body(section, budget));
  }
  return fmt::format("<{0}>{1}</{0}>\n{2}", heading, escape_html(section.title), render_body(section, budget));
}

/// Those with a failure come first.
std::string render_plots(const model::DeviceResult& result) {
  std::vector<Series> all = series_of(result);
  if (all.empty()) return {};
  std::stable_partition(all.begin(), all.end(), [](const Series& series) {
    return std::ranges::any_of(series.points, [](const auto& point) { return is_red(point.check.judgement.verdict); });
  });
  const Fitted figures = fit(all, 2 * kPartBudget, [&](const Series& series) {
    const Section table = table_of(series);
    return fmt::format(
        "<figure><figcaption><b>{}</b></figcaption>{}\n<details><summary>Figures</summary>{}</details></figure>\n",
        escape_html(table.title), plot(series, result.device.ceiling), render_body(table, kPartBudget));
  });
  return fmt::format("<h3>Rate against size</h3>\n{}<div class=\"plots\">\n{}</div>\n{}", plot_legend(), figures.text,
                     and_more(figures.left_out));
}

std::string render_card(const Card* card) {
  const auto part = [](const Section& section) { return render_html_section(section, kPartBudget, "h3"); };
  Section identity = identity_of(*card);
  identity.remarks.push_back("checks: " + counts_in(card->tally));
  return fmt::format("<section>{}{}{}{}{}{}</section>\n", render_html_section(identity, kPartBudget, "h2"),
                     part(traits_of(card->result)), part(verdicts_of_curves(card->result)),
                     part(cliffs_of(card->result)), render_plots(card->result),
                     part(lone_measurements_of(card->result)));
}

/// Red cards first, since a fleet's may not all fit. Of a card whose checks were left out there is nothing to draw.
std::string render_cards(const Overview& overview) {
  std::vector<const Card*> cards = overview.cards();
  std::erase_if(cards, [](const Card* card) { return !card->result.unlisted_groups().empty(); });
  std::stable_partition(cards.begin(), cards.end(),
                        [](const Card* card) { return card->tally.status() == model::ExitStatus::failed; });
  const Fitted fitted = fit(cards, kCardsBudget, render_card);
  return fitted.text + and_more(fitted.left_out);
}

std::string render_history(const Overview& overview) {
  if (overview.trends().empty()) return {};
  const Fitted figures = fit(overview.trends(), kHistoryBudget, [](const fleet::Trend& trend) {
    return fmt::format("<figure><figcaption><b>{}</b><br/><small>{}</small></figcaption>{}</figure>\n",
                       escape_html(clip(trend.curve, 200)), escape_html(clip(trend.card, 400)), plot(trend));
  });
  return fmt::format(
      "<h2>History</h2>\n<p>Each point is the geometric mean of a curve's bandwidths in one run. A dashed line marks "
      "the first run on another driver.</p>\n<div class=\"plots\">\n{}</div>\n{}",
      figures.text, figures.left_out == 0 ? "" : fmt::format("<p>... and {} more.</p>\n", figures.left_out));
}

std::string render_next(const std::vector<NextStep>& commands) {
  std::string html = commands.empty() ? "" : "<h2>Next</h2>\n";
  for (const NextStep& command : commands) {
    html += fmt::format("<p>{}:</p>{}\n", command.purpose, command_block(command.text));
  }
  return html;
}

std::string render_header(const Overview& overview, const Outline& outline) {
  const bool passed = overview.tally().status() == model::ExitStatus::passed;
  const bool failed = overview.tally().status() == model::ExitStatus::failed;
  std::string origin;
  if (!overview.is_fleet() && !overview.hosts().empty() && !overview.hosts().front().run.started.empty()) {
    const model::HostRun& run = overview.hosts().front().run;
    origin = fmt::format("{}, kernel {}, {}, clgate {}", run.host, run.kernel, run.started, run.version);
  }
  return fmt::format(
      "<header class=\"{}\"><h1><svg width=\"24\" height=\"24\" aria-hidden=\"true\"><circle cx=\"12\" cy=\"12\" "
      "r=\"12\" fill=\"{}\"/></svg> clgate: {}</h1>\n<p>{} {}</p>\n<p><small>{}</small></p></header>\n",
      passed || failed ? name_of(overview.tally().status()) : "open",
      passed ? "#1a7f37" : (failed ? "#cf222e" : "#9a6700"), outline.verdict, outline.counts,
      escape_html(outline.scope), escape_html(clip(origin, 600)));
}

}  // namespace

std::string html_report(const Overview& overview) {
  const Outline outline = outline_of(overview);
  const std::string sections = share_out(outline.sections, kHtmlBudget, [](const Section& section, std::size_t budget) {
    return render_html_section(section, budget, "h2");
  });
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\"/>\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
      "<title>clgate: {}</title>\n<style>{}</style></head>\n<body>{}<main>\n{}{}{}{}</main></body></html>\n",
      outline.verdict, kStyle, render_header(overview, outline), sections, render_next(outline.next),
      render_history(overview), render_cards(overview));
}

}  // namespace clgate::report
