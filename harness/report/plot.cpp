#include "report/plot.hpp"

#include <fmt/format.h>

#include <cmath>

#include "model/measurement.hpp"
#include "model/text.hpp"
#include "os/system.hpp"
#include "report/html_text.hpp"
#include "report/wording.hpp"

namespace clgate::report {
namespace {

using model::Unit;

/// The size of a picture, and the edges of its axes.
struct Frame {
  double width;
  double height;
  double left;
  double right;
  double top;
  double bottom;
};

constexpr Frame kLargeFrame{460, 250, 50, 436, 28, 222};
constexpr Frame kSmallFrame{310, 186, 40, 284, 24, 164};

/// An event figure or a ceiling beyond this multiple of the best wall figure would flatten the curve.
constexpr double kHeadroom = 4;

constexpr std::string_view kWall = R"(fill="none" stroke="#0b5cad" stroke-width="2")";
constexpr std::string_view kEvents = R"(fill="none" stroke="#b35c00" stroke-width="1.5" stroke-dasharray="5 3")";
constexpr std::string_view kBand = R"(fill="#bfe3c6" stroke="#bfe3c6" stroke-width="2")";
constexpr std::string_view kCeiling = R"(stroke="#444" stroke-dasharray="2 3")";
constexpr std::string_view kCliff = R"(fill="#8250df" fill-opacity="0.15")";
constexpr std::string_view kDriverChange = R"(stroke="#8250df" stroke-dasharray="4 3")";
constexpr std::string_view kGrid = R"(stroke="#e3e6ea")";

std::string open_svg(double width, double height, std::string_view label) {
  return fmt::format(R"(<svg width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" aria-label="{2}" )"
                     R"(font-family="sans-serif" font-size="11" fill="#444">)",
                     width, height, escape_html(label));
}

std::string line(double x1, double y1, double x2, double y2, std::string_view look) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" {}/>)", x1, y1, x2, y2, look);
}

std::string box(double x, double y, double width, double height, std::string_view look) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}/>)", x, y, width, height, look);
}

std::string label(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor, escape_html(text));
}

/// A failure differs in shape too, for those who cannot tell the colours apart.
std::string dot(double x, double y, bool red, std::string_view tip) {
  if (red) {
    return fmt::format(R"(<path d="M{:.1f} {:.1f}l10 10m0-10l-10 10" stroke="#cf222e" stroke-width="3">)"
                       "<title>{}</title></path>",
                       x - 5, y - 5, escape_html(tip));
  }
  return fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3" fill="#0b5cad"><title>{}</title></circle>)", x, y,
                     escape_html(tip));
}

std::string off_scale(double x, double y) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}l4 7h-8z" fill="#b35c00"/>)", x, y - 7);
}

/// 1, 2 or 5 times a power of ten, so that at most six steps reach `top`.
double step_for(double top) {
  const double power = std::pow(10.0, std::floor(std::log10(top / 6)));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (6 * factor * power >= top) return factor * power;
  }
  return 10 * power;
}

/// The vertical axis, from 0 to a round figure.
class Scale {
 public:
  explicit Scale(const Frame& frame, double highest = 1) : frame_(frame) {
    highest = std::clamp(1.03 * highest, 1e-9, 1e12);
    step_ = step_for(highest);
    top_ = step_ * std::ceil(highest / step_);
  }

  double top() const { return top_; }
  double y(double value) const { return frame_.bottom - (frame_.bottom - frame_.top) * std::min(1.0, value / top_); }

  /// The start of a plot, with its grid.
  std::string open(const std::string& title, Unit unit) const {
    std::string svg = open_svg(frame_.width, frame_.height, title) +
                      box(0, 0, frame_.width, frame_.height, R"(fill="#fff")") +
                      label(frame_.left - 6, frame_.top - 13, "end", name_of(unit));
    for (int index = 0; index * step_ < top_ + step_ / 2; ++index) {
      const double value = index * step_;
      svg += line(frame_.left, y(value), frame_.right, y(value), kGrid);
      svg += label(frame_.left - 6, y(value) + 4, "end", fmt::format("{:g}", value));
    }
    return svg;
  }

 private:
  Frame frame_;
  double step_;
  double top_;
};

class Plot {
 public:
  Plot(const Series& series, const std::optional<model::Ceiling>& ceiling, PlotSize size)
      : series_(series),
        is_large_(size == PlotSize::large),
        frame_(is_large_ ? kLargeFrame : kSmallFrame),
        scale_(frame_) {
    const auto is_latency = [](const SeriesPoint& point) { return point.measurement.unit == Unit::microseconds; };
    if (std::ranges::all_of(series.points, is_latency)) unit_ = Unit::microseconds;
    if (ceiling && unit_ != Unit::microseconds && is_transfer(series.points.front().measurement.curve.operation)) {
      ceiling_ = ceiling->gigabytes_per_second;
    }
    choose_scale();
  }

  std::string draw() const {
    const std::string title = clip(series_.name, 200) + (unit_ == Unit::microseconds ? ": time" : ": rate");
    return scale_.open(title + " against size", unit_) + sizes() + band() + (is_large_ ? cliffs() + events() : "") +
           ceiling() + wall() + "</svg>";
  }

 private:
  double shown(const SeriesPoint& point, double rate) const {
    return model::convert(rate, Unit::gigabytes_per_second, unit_, point.rates.bytes);
  }

  /// The baseline, made slower or faster by its tolerance.
  std::optional<double> band_edge(const SeriesPoint& point, double direction) const {
    const auto& comparison = point.check.judgement.comparison;
    if (!comparison) return std::nullopt;
    const double rate =
        model::convert(comparison->baseline, point.measurement.unit, Unit::gigabytes_per_second, point.rates.bytes);
    return shown(point, rate * std::max(1 + direction * comparison->tolerance, 0.01));
  }

  void choose_scale() {
    double highest = 0;
    for (const SeriesPoint& point : series_.points) {
      highest = std::max(
          {highest, shown(point, point.rates.wall), band_edge(point, 1).value_or(0), band_edge(point, -1).value_or(0)});
    }
    const double reach = kHeadroom * highest;
    for (const SeriesPoint& point : series_.points) {
      const double event = is_large_ && point.rates.event ? shown(point, *point.rates.event) : 0;
      if (event <= reach) highest = std::max(highest, event);
    }
    if (ceiling_ && *ceiling_ <= reach) highest = std::max(highest, *ceiling_);
    scale_ = Scale(frame_, highest);
  }

  static double octave(std::uint64_t bytes) {
    return std::log2(static_cast<double>(std::max<std::uint64_t>(bytes, 1)));
  }
  double first_octave() const { return octave(series_.points.front().rates.bytes); }
  double octaves() const { return octave(series_.points.back().rates.bytes) - first_octave(); }

  double x(std::uint64_t bytes) const {
    const double share = octaves() > 0 ? (octave(bytes) - first_octave()) / octaves() : 0.5;
    return frame_.left + (frame_.right - frame_.left) * std::clamp(share, 0.0, 1.0);
  }

  double y(double value) const { return scale_.y(value); }

  std::string vertex(const SeriesPoint& point, double value) const {
    return fmt::format("{:.1f},{:.1f} ", x(point.rates.bytes), y(value));
  }

  std::string sizes() const {
    std::string svg;
    double free_from = 0;
    for (const SeriesPoint& point : series_.points) {
      const double at = x(point.rates.bytes);
      if (at < free_from) continue;
      free_from = at + 46;
      svg += line(at, frame_.top, at, frame_.bottom + 4, kGrid);
      svg += label(at, frame_.bottom + 18, "middle", model::format_bytes(point.rates.bytes));
    }
    return svg;
  }

  std::string band() const {
    std::string outline;
    for (const SeriesPoint& point : series_.points) {
      if (const auto edge = band_edge(point, 1)) outline += vertex(point, *edge);
      if (const auto edge = band_edge(point, -1)) outline.insert(0, vertex(point, *edge));
    }
    return outline.empty() ? "" : fmt::format(R"(<polygon points="{}" {}/>)", outline, kBand);
  }

  std::string cliffs() const {
    std::string svg;
    for (const model::Cliff& cliff : series_.cliffs) {
      const double from = x(cliff.from_bytes);
      const double to = std::max(x(cliff.to_bytes), from);
      svg += box(from, frame_.top, to - from, frame_.bottom - frame_.top, kCliff);
      svg += label((from + to) / 2, frame_.bottom - 5, "middle", name_of(cliff.kind));
    }
    return svg;
  }

  std::string ceiling() const {
    if (!ceiling_) return {};
    const std::string text = "ceiling " + model::format_value(*ceiling_, unit_);
    if (*ceiling_ > scale_.top()) return label(frame_.right, frame_.top - 13, "end", text + ", off the scale");
    return line(frame_.left, y(*ceiling_), frame_.right, y(*ceiling_), kCeiling) +
           label(frame_.left + 4, y(*ceiling_) - 4, "start", text);
  }

  std::string events() const {
    std::string points;
    std::string marks;
    for (const SeriesPoint& point : series_.points) {
      if (!point.rates.event) continue;
      const double value = shown(point, *point.rates.event);
      points += vertex(point, value);
      if (value > scale_.top()) marks += off_scale(x(point.rates.bytes), frame_.top);
    }
    return points.empty() ? "" : fmt::format(R"(<polyline points="{}" {}/>{})", points, kEvents, marks);
  }

  std::string wall() const {
    std::string points;
    std::string marks;
    for (const SeriesPoint& point : series_.points) {
      const double value = shown(point, point.rates.wall);
      points += vertex(point, value);
      marks += dot(x(point.rates.bytes), y(value), is_red(point.check.judgement.verdict),
                   fmt::format("{}: {}", model::format_bytes(point.rates.bytes), figures_of(point.check)));
    }
    return fmt::format(R"(<polyline points="{}" {}/>{})", points, kWall, marks);
  }

  const Series& series_;
  bool is_large_;
  Frame frame_;
  Unit unit_ = Unit::gigabytes_per_second;
  std::optional<double> ceiling_;
  Scale scale_;
};

}  // namespace

std::string plot(const Series& series, const std::optional<model::Ceiling>& ceiling, PlotSize size) {
  return Plot(series, ceiling, size).draw();
}

std::string plot(const fleet::Trend& trend) {
  constexpr int kRowsOfLabels = 3;
  const auto& [first, last] = std::pair(trend.points.begin()->first, trend.points.rbegin()->first);
  const double span = std::max(os::seconds_of(last) - os::seconds_of(first), 1.0);
  double highest = 0;
  for (const auto& [started, point] : trend.points) highest = std::max(highest, point.value);
  const Frame& frame = kLargeFrame;
  const Scale scale(frame, highest);
  std::string points;
  std::string marks;
  std::string driver = trend.points.begin()->second.driver_version;
  int changes = 0;
  for (const auto& [started, point] : trend.points) {
    const double share = std::clamp((os::seconds_of(started) - os::seconds_of(first)) / span, 0.0, 1.0);
    const double x = frame.left + (frame.right - frame.left) * share;
    if (std::exchange(driver, point.driver_version) != point.driver_version) {
      marks += line(x, frame.top, x, frame.bottom, kDriverChange) +
               label(x + (share < 0.5 ? 4 : -4), frame.bottom - 5 - 13 * (changes++ % kRowsOfLabels),
                     share < 0.5 ? "start" : "end", "driver " + clip(driver, 30));
    }
    points += fmt::format("{:.1f},{:.1f} ", x, scale.y(point.value));
    marks += dot(x, scale.y(point.value), false,
                 fmt::format("{}: {}, driver {}", clip(started, 30),
                             model::format_value(point.value, Unit::gigabytes_per_second), clip(driver, 100)));
  }
  return scale.open(clip(trend.curve, 200) + " against time", Unit::gigabytes_per_second) +
         label(frame.left, frame.bottom + 18, "start", clip(first, 30)) +
         label(frame.right, frame.bottom + 18, "end", clip(last, 30)) +
         fmt::format(R"(<polyline points="{}" {}/>{}</svg>)", points, kWall, marks);
}

std::string plot_legend(PlotSize size) {
  std::vector<std::pair<std::string, std::string_view>> keys{
      {line(0, 7, 24, 7, kWall), "wall clock"},
      {box(0, 2, 24, 10, kBand), "baseline, with its tolerance"},
      {line(0, 7, 24, 7, kCeiling), "ceiling"},
      {dot(12, 7, true, "failed"), "failed"},
  };
  if (size == PlotSize::large) {
    keys.insert(keys.end(), {{line(0, 7, 24, 7, kEvents), "the driver's events"},
                             {off_scale(12, 11), "events off the scale"},
                             {box(4, 0, 16, 14, kCliff), "cliff"}});
  }
  std::string html = "<p class=\"legend\">";
  for (const auto& [sample, meaning] : keys) {
    html += fmt::format(R"(<span><svg width="24" height="14" aria-hidden="true">{}</svg>&#160;{}</span> )", sample,
                        meaning);
  }
  return html + "</p>\n";
}

}  // namespace clgate::report
