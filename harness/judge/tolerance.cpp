#include "judge/tolerance.hpp"

#include <algorithm>

namespace clgate::judge {
namespace {

double first_of(std::initializer_list<std::optional<double>> choices, double otherwise) {
  for (const std::optional<double>& choice : choices) {
    if (choice) return *choice;
  }
  return otherwise;
}

}  // namespace

void set_tolerances(std::vector<Point>& points, const model::Judging& judging, const baseline::HostClass& host,
                    const baseline::Baseline& file) {
  for (Point& point : points) {
    std::optional<double> own = point.stored->tolerance_percent;
    if (const baseline::StoredRate* of_class = baseline::find_in(host.rates, *point.id); !own && of_class != nullptr)
      own = of_class->tolerance_percent;
    point.tolerance_percent = first_of({judging.tolerance_percent, own, host.tolerance_percent, file.tolerance_percent},
                                       model::kDefaultTolerancePercent);
    if (!point.overhead) continue;
    // A script that loosens every rate with --tolerance loosens the overhead too.
    if (own) own = std::max(*own, judging.tolerance_percent.value_or(0));
    point.tolerance_percent = first_of(
        {judging.overhead_tolerance_percent, own, host.overhead_tolerance_percent, file.overhead_tolerance_percent},
        std::max(model::kDefaultOverheadTolerancePercent, point.tolerance_percent));
  }
}

}  // namespace clgate::judge
