#pragma once

// Decides which points are slower, which hold, and which need more processes. docs/statistics.md gives the reasoning.

#include <set>
#include <vector>

#include "judge/policy.hpp"
#include "judge/stretches.hpp"

namespace clgate::judge {

enum class Answer {
  holds,
  faster,
  slower,
  unconfirmed,  ///< too few processes saw the loss
  too_noisy,    ///< the processes disagree too much
  host_moved,   ///< the host may explain a loss, or hide one
};

/// One answer for some points of one curve.
struct Decision {
  Points points;
  Answer answer = Answer::holds;
  stats::Loss loss;
  double detectable = 0;  ///< a loss this large is ruled out; if they are slower, the least that could have failed
};

struct Decisions {
  std::vector<Decision> all;         ///< each point is in one
  std::set<const Point*> unsettled;  ///< another process could change their answer
};

/// On another host than the baseline's, a loss fails only if it is more than healthy hosts differ by.
Decisions decide(const Points& points, const Policy& policy, bool on_other_host);

}  // namespace clgate::judge
