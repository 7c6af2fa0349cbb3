#pragma once

// The sets of points that one cause could slow together.

#include <map>
#include <vector>

#include "judge/points.hpp"

namespace clgate::judge {

using Points = std::vector<const Point*>;

/// Reads of images, say, are another operation than reads of buffers, and so is each aspect of a long run.
inline auto operation_key(const Point& point) {
  const model::Curve& curve = point.measurement->curve;
  return std::tuple(curve.aspect, curve.operation, std::string_view(curve.object));
}

Points all_of(const std::vector<Point>& points);

/// Parts the points by `key`, in the order of the keys.
template <class Key>
std::vector<Points> parted_by(const Points& points, Key key) {
  std::map<decltype(key(*points.front())), Points> groups;
  for (const Point* point : points) groups[key(*point)].push_back(point);
  std::vector<Points> parts;
  parts.reserve(groups.size());
  for (auto& entry : groups) parts.push_back(std::move(entry.second));
  return parts;
}

/// The bandwidths by curve, and then all of the overhead as one.
std::vector<Points> curves_of(const Points& points);

/// Of at least one point.
stats::Loss loss_of(const Points& points);

/// Adjacent sizes of related series. All have one tolerance.
struct Stretch {
  Points points;
  stats::Loss loss;
  double background = 0;  ///< for one size alone: what the other sizes of its series have lost

  double tolerance() const { return points.front()->tolerance(); }

  /// Whether each size and each series shows half of the loss, or of the gain, and each curve shows a loss beyond its
  /// noise. If not, the cause is a narrower one.
  bool is_even() const;
};

/// Every run of adjacent sizes in each series, curve and operation, and each point alone.
std::vector<Stretch> stretches_of(const Points& points);

}  // namespace clgate::judge
