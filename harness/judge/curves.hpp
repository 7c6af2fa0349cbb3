#pragma once

// Decides which points are slower, which hold, and which need more processes. docs/statistics.md gives the reasoning.

#include <set>
#include <vector>

#include "judge/policy.hpp"
#include "judge/stretches.hpp"
#include "model/verdict.hpp"

namespace clgate::judge {

/// What holds for some points of one curve.
struct CurveVerdict {
  Points points;
  /// `none` if they hold, `faster` or `slower`. Or they are in doubt: `unconfirmed` if too few processes saw the loss,
  /// `too_noisy` if the processes disagree, and `noisy_or_other_host` if the host may explain a loss or hide one.
  model::Cause cause = model::Cause::none;
  stats::Loss loss;
  double detectable = 0;  ///< a loss this large is ruled out; if they are slower, the least that could have failed
};

struct CurveVerdicts {
  std::vector<CurveVerdict> all;     ///< each point is in one
  std::set<const Point*> unsettled;  ///< another process could change their verdict
};

/// A loss fails only beyond `allowance`, which is 0 on the reference's own host.
CurveVerdicts judge_curves(const Points& points, const Policy& policy, double allowance);

}  // namespace clgate::judge
