#include "report/html_plots.hpp"

#include <fmt/format.h>

#include <set>

#include "report/html_sections.hpp"
#include "report/html_text.hpp"
#include "report/plot.hpp"
#include "report/wording.hpp"

namespace clgate::report {
namespace {

bool has_red_point(const Series& series) {
  return std::ranges::any_of(series.points, [](const auto& point) { return is_red(point.check.judgement.verdict); });
}

std::string figure_for(const Series& series, const model::DeviceResult& result, PlotSize size,
                       std::string_view below = "") {
  return fmt::format("<figure><figcaption><b>{}</b></figcaption>{}{}</figure>\n", escape_html(clip(series.name, 200)),
                     plot(series, result.device.ceiling, size), below);
}

std::string with_legend(const std::string& figures, PlotSize size) {
  return figures.empty() ? "" : fmt::format("<div class=\"plots\">\n{}</div>{}", figures, plot_legend(size));
}

}  // namespace

std::string plots_of_readback(const model::DeviceResult& result) {
  constexpr std::size_t kMostPlots = 4;
  constexpr std::size_t kReadbackBudget = 60'000;
  const auto curve_of = [](const Series& series) { return series.points.front().measurement.curve; };
  std::vector<Series> reads = series_of(result);
  std::erase_if(reads, [&](const Series& series) { return curve_of(series).operation != model::Operation::read; });
  // Of those that passed, one of each kind of host memory goes before a second one, or a read of an image.
  std::set<std::optional<model::HostSide>> kinds;
  std::map<std::string, std::tuple<bool, bool, std::optional<model::HostSide>>> order;
  for (const Series& series : reads) {
    const model::Curve curve = curve_of(series);
    const bool is_first = is_read_or_upload(curve) && kinds.insert(curve.memory).second;
    order[series.name] = {!has_red_point(series), !is_first, curve.memory};
  }
  std::ranges::stable_sort(reads, {}, [&](const Series& series) { return order.at(series.name); });
  while (reads.size() > kMostPlots) reads.pop_back();
  const Fitted figures =
      fit(reads, kReadbackBudget, [&](const Series& series) { return figure_for(series, result, PlotSize::small); });
  return with_legend(figures.text, PlotSize::small);
}

std::string plots_of_story(const Finding& finding) {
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
    figures += figure_for(*series, *finding.device, PlotSize::large);
    all.erase(series);
    if (++drawn == kMostPlots) break;
  }
  return with_legend(figures, PlotSize::large);
}

std::string plots_of_card(const model::DeviceResult& result) {
  std::vector<Series> all = series_of(result);
  if (all.empty()) return {};
  std::stable_partition(all.begin(), all.end(), has_red_point);
  const Fitted figures = fit(all, 2 * kPartBudget, [&](const Series& series) {
    return figure_for(
        series, result, PlotSize::large,
        fmt::format("<details><summary>Figures</summary>{}</details>", render_contents(table_of(series))));
  });
  return fmt::format("<h3>Rate against size</h3>\n{}<div class=\"plots\">\n{}</div>\n{}", plot_legend(PlotSize::large),
                     figures.text, and_more(figures.left_out));
}

std::string plots_of_history(const std::vector<fleet::Trend>& trends, std::size_t budget) {
  if (trends.empty()) return {};
  const Fitted figures = fit(trends, budget, [](const fleet::Trend& trend) {
    return fmt::format(
        "<figure data-verdict=\"\"><figcaption><b>{}</b><br/><small>{}</small></figcaption>{}</figure>\n",
        escape_html(clip(trend.curve, 200)), escape_html(clip(trend.card, 400)), plot(trend));
  });
  return fmt::format(
      "<h2>History</h2>\n<p>Each point is the geometric mean of a curve's bandwidths in one run. A dashed line marks "
      "the first run on another driver.</p>\n<div class=\"plots\">\n{}</div>\n{}",
      figures.text, figures.left_out == 0 ? "" : fmt::format("<p>... and {} more.</p>\n", figures.left_out));
}

}  // namespace clgate::report
