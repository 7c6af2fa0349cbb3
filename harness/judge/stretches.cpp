#include "judge/stretches.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace clgate::judge {
namespace {

auto size_key(const Point& point) { return point.measurement->bytes; }
auto curve_key(const Point& point) { return std::pair(operation_key(point), point.measurement->curve.memory); }

/// Overhead is one curve, whatever the command.
auto family_key(const Point& point) {
  return std::pair(point.is_short(), point.is_short() ? std::nullopt : std::optional(operation_key(point)));
}

/// All of the points, and each way of parting them by what a driver may treat differently.
std::set<Points> scopes_of(const Points& family) {
  std::set<Points> scopes{family};
  const auto add = [&](auto key) {
    for (Points& part : parted_by(family, key)) scopes.insert(std::move(part));
  };
  add(operation_key);
  add(curve_key);
  add([](const Point& point) { return std::pair(operation_key(point), point.measurement->blocking); });
  add([](const Point& point) { return std::pair(curve_key(point), point.measurement->blocking); });
  add([](const Point& point) {
    return std::pair(operation_key(point), point.measurement->curve.memory == model::HostSide::pinned);
  });
  return scopes;
}

void add_runs_of_sizes(const Points& scope, std::set<Points>& runs) {
  const std::vector<Points> sizes = parted_by(scope, size_key);
  for (auto first = sizes.begin(); first != sizes.end(); ++first) {
    Points run;
    for (auto last = first; last != sizes.end(); ++last) {
      run.insert(run.end(), last->begin(), last->end());
      runs.insert(run);
    }
  }
}

double background_of(const Points& run, const Points& family) {
  const Point& first = *run.front();
  if (size_key(first) != size_key(*run.back())) return 0;
  Points others = family;
  std::erase_if(others, [&](const Point* other) {
    return size_key(*other) == size_key(first) ||
           std::ranges::none_of(run, [&](const Point* point) { return curve_key(*point) == curve_key(*other); });
  });
  return others.empty() ? 0 : std::clamp(loss_of(others).own, 0.0, first.tolerance());
}

/// Whether a clear loss takes in a curve that has none beyond its own noise, and so may show half of it by chance.
bool carries_a_curve(const Stretch& stretch) {
  if (stretch.loss.least() <= 2 * stretch.loss.error()) return false;
  return std::ranges::any_of(parted_by(stretch.points, curve_key), [](const Points& curve) {
    const stats::Loss loss = loss_of(curve);
    return loss.least() <= stats::kConfidence * loss.error();
  });
}

}  // namespace

Points all_of(const std::vector<Point>& points) {
  Points all(points.size());
  std::ranges::transform(points, all.begin(), [](const Point& point) { return &point; });
  return all;
}

std::vector<Points> curves_of(const Points& points) {
  return parted_by(points, [](const Point& point) {
    return std::pair(family_key(point), point.is_short() ? std::nullopt : point.measurement->curve.memory);
  });
}

stats::Loss loss_of(const Points& points) {
  std::vector<const stats::Loss*> losses(points.size());
  std::ranges::transform(points, losses.begin(), [](const Point* point) { return &point->loss; });
  return stats::pooled(losses);
}

bool Stretch::is_even() const {
  const auto shows_half = [&](const Points& part) {
    return loss.own > 0 ? loss_of(part).own >= loss.own / 2 : loss_of(part).own <= loss.own / 2;
  };
  // A figure that is in no series stands for itself.
  const auto series_key = [](const Point& point) -> std::string_view {
    return point.measurement->series.empty() ? *point.id : point.measurement->series;
  };
  return std::ranges::all_of(parted_by(points, size_key), shows_half) &&
         std::ranges::all_of(parted_by(points, series_key), shows_half) && !carries_a_curve(*this);
}

std::vector<Stretch> stretches_of(const Points& points) {
  std::vector<Stretch> stretches;
  const auto key = [](const Point& point) { return std::pair(family_key(point), point.tolerance_percent); };
  for (const Points& family : parted_by(points, key)) {
    std::set<Points> runs;
    for (const Points& scope : scopes_of(family)) add_runs_of_sizes(scope, runs);
    for (const Point* point : family) runs.insert({point});
    for (const Points& run : runs) stretches.push_back({run, loss_of(run), background_of(run, family)});
  }
  return stretches;
}

}  // namespace clgate::judge
