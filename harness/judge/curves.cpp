#include "judge/curves.hpp"

#include <algorithm>
#include <cmath>

#include "judge/doubts.hpp"

namespace clgate::judge {
namespace {

using model::Cause;
using stats::Loss;

/// Sampling may stop once a slowdown of this many tolerances is ruled out.
constexpr double kAim = 1.5;

/// A stretch of fewer points than this can meet a slow mode of the host in several processes running, and so has to
/// fail in more of them.
constexpr std::size_t kNarrow = 4;
constexpr std::size_t kFewestToFailNarrow = 7;

/// Narrow stretches are many, and their noise has heavy tails. Wide ones are few, and theirs has averaged out. So the
/// critical value is a third higher for one point, and a quarter lower for a whole operation.
double strictness_for(const Stretch& stretch) {
  return 0.6 + 0.75 / std::sqrt(static_cast<double>(stretch.points.size()));
}

/// A ratio also falls if only its witness has got faster.
bool shows_on_clock(const Stretch& stretch) { return stretch.loss.raw > stretch.tolerance() / 2; }

/// Whether the kernel alone excuses a loss at nearly every size. A busy host spares the sizes that stay in its caches,
/// and a slower link spares none.
bool may_be_slower_link(const Stretch& curve) {
  std::vector<double> losses;
  for (const Point* point : curve.points) {
    if (!point->measurement->link_bound || point->measurement->host_bound) return false;
    losses.push_back(point->loss.raw);
  }
  std::ranges::sort(losses);
  return losses[(losses.size() - 1) / 4] > curve.tolerance();
}

/// Parts the points into those that `marked` has and the others.
std::pair<Points, Points> split(const Points& points, const std::set<const Point*>& marked) {
  std::pair<Points, Points> parts;
  for (const Point* point : points) (marked.contains(point) ? parts.first : parts.second).push_back(point);
  return parts;
}

class CurveJudge {
 public:
  CurveJudge(const Policy& policy, double allowance) : policy_(policy), allowance_(allowance) {}

  CurveVerdicts judge_curves(const Points& points) {
    for (const Stretch& stretch : stretches_of(points)) {
      if (fails(stretch)) slower_.insert(stretch.points.begin(), stretch.points.end());
    }
    const auto tolerance_key = [](const Point& point) { return point.tolerance_percent; };
    std::vector<Points> curves;
    for (const Points& curve : curves_of(points))
      std::ranges::move(parted_by(curve, tolerance_key), back_inserter(curves));
    for (const Points& curve : curves) take_along(curve);
    for (const Stretch& stretch : stretches_of(split(points, slower_).second)) look_again_at(stretch);
    for (const Points& curve : curves) conclude(curve);
    return std::move(verdicts_);
  }

 private:
  /// The loss that a stretch must pass to fail, with this standard error.
  double bar_of(const Stretch& stretch, double error) const {
    const double noise = strictness_for(stretch) * policy_.critical_value * error + stretch.background;
    return allowance_ + std::max(stretch.tolerance(), noise + stretch.loss.own - stretch.loss.least());
  }

  bool fails(const Stretch& stretch) const {
    const Loss& loss = stretch.loss;
    const double margin = loss.processes >= policy_.most ? 0 : loss.error();
    const std::size_t fewest =
        stretch.points.size() < kNarrow ? std::min(kFewestToFailNarrow, policy_.most) : policy_.fewest_to_fail;
    const double bar = bar_of(stretch, loss.error());
    return loss.processes >= fewest && loss.own - margin > bar && shows_on_clock(stretch) && stretch.is_even();
  }

  /// The noisier sizes of a curve fail with it, if together they show half of its loss and the whole is beyond the
  /// tolerance.
  void take_along(const Points& curve) {
    const auto [slower, rest] = split(curve, slower_);
    if (slower.empty() || rest.empty() || loss_of(rest).least() < loss_of(slower).own / 2) return;
    if (loss_of(curve).own > curve.front()->tolerance()) slower_.insert(rest.begin(), rest.end());
  }

  void ask_for_more(const Points& points) {
    for (const Point* point : points) {
      if (point->loss.processes < policy_.most) verdicts_.unsettled.insert(point);
    }
  }

  /// Of a stretch that has not failed: whether it yet may, and whether it shows a loss that must not pass.
  void look_again_at(const Stretch& stretch) {
    const Loss& loss = stretch.loss;
    const bool may_fail = loss.own + loss.error() / 2 > bar_of(stretch, loss.lasting_error());
    const bool is_real =
        loss.own > std::max(stretch.tolerance(), policy_.critical_value * loss.error() + stretch.background);
    if (!(may_fail || is_real) || !stretch.is_even()) return;
    if (may_fail || allowance_ == 0 || loss.processes < policy_.fewest_to_fail) ask_for_more(stretch.points);
    if (is_real) suspect_.insert(stretch.points.begin(), stretch.points.end());
  }

  void conclude(const Points& curve) {
    const auto [slower, others] = split(curve, slower_);
    const auto [suspect, rest] = split(others, suspect_);
    if (!slower.empty()) {
      const Stretch whole{slower, loss_of(slower)};
      verdicts_.all.push_back(
          {slower, Cause::slower, whole.loss, std::min(whole.loss.own, bar_of(whole, whole.loss.error()))});
    }
    if (!suspect.empty()) {
      const Loss loss = loss_of(suspect);
      const Cause cause = loss.processes < policy_.fewest_to_fail ? Cause::unconfirmed : doubt_of(loss);
      verdicts_.all.push_back({suspect, cause, loss, std::max(suspect.front()->tolerance(), worst_case(loss))});
    }
    if (!rest.empty()) conclude_whole({rest, loss_of(rest)});
  }

  static double worst_case(const Loss& loss) { return loss.most() + stats::kConfidence * loss.error(); }

  /// Whichever leaves more in doubt.
  Cause doubt_of(const Loss& loss) const {
    return allowance_ + loss.most() - loss.least() > 2 * loss.error() ? Cause::noisy_or_other_host : Cause::too_noisy;
  }

  void conclude_whole(const Stretch& curve) {
    const Loss& loss = curve.loss;
    const double tolerance = curve.tolerance();
    const double blind = std::max(stats::loss_of(kBlindShare), kAim * tolerance);
    CurveVerdict judged{curve.points, Cause::none, loss, std::max(tolerance, worst_case(loss))};
    const bool doubts_link = may_be_slower_link(curve);
    const bool in_doubt = doubts_link || judged.detectable > blind || loss.most() > std::max(tolerance, loss.error());
    if (doubts_link) {
      judged.cause = Cause::noisy_or_other_host;
      judged.detectable = std::max(judged.detectable, loss.raw);
    } else if (in_doubt) {
      judged.cause = doubt_of(loss);
    } else if (-std::max(loss.most(), loss.raw) > std::max(tolerance, policy_.critical_value * loss.error())) {
      judged.cause = Cause::faster;
    }
    verdicts_.all.push_back(judged);

    // A host that has moved may come back. That is worth waiting for only where a strict run needs the verdict.
    const Point& first = *curve.points.front();
    const bool is_needed = allowance_ == 0 && needs_verdict({.curve = first.curve(),
                                                             .slowdown = stats::share_of(loss.own),
                                                             .tolerance = first.tolerance_percent / 100});
    const double aim = std::clamp(policy_.critical_value * loss.lasting_error(), kAim * tolerance, blind);
    if ((in_doubt || worst_case(loss) > aim) && (is_needed || loss.processes < policy_.fewest_to_give_up))
      ask_for_more(curve.points);
  }

  Policy policy_;
  double allowance_;
  std::set<const Point*> slower_;
  std::set<const Point*> suspect_;
  CurveVerdicts verdicts_;
};

}  // namespace

CurveVerdicts judge_curves(const Points& points, const Policy& policy, double allowance) {
  return CurveJudge(policy, allowance).judge_curves(points);
}

}  // namespace clgate::judge
