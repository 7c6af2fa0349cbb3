#pragma once

#include <cstddef>

namespace clgate::judge {

/// How much evidence a failure needs, and how much there can be.
struct Policy {
  double critical_value = 4;       ///< in standard errors
  std::size_t fewest_to_fail = 4;  ///< processes
  std::size_t most = 9;
  std::size_t fewest_to_give_up = 3;  ///< before the noise of a curve that no strict run needs is taken for lasting
};

/// For --against, in pairs of processes. No drift since a baseline limits what more of them can show.
inline constexpr Policy kPolicyOfPairs{.most = 30, .fewest_to_give_up = 6};

/// For results to which no process can be added.
inline Policy final_policy(double critical_value) { return {critical_value, 1, 1}; }

}  // namespace clgate::judge
