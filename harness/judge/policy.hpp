#pragma once

#include <cstddef>

namespace clgate::judge {

/// How much evidence a failure needs, and how much there can be.
struct Policy {
  double critical_value = 4;       ///< in standard errors
  std::size_t fewest_to_fail = 4;  ///< processes
  std::size_t most = 9;
};

/// For results to which no process can be added.
inline Policy final_policy(double critical_value) { return {critical_value, 1, 1}; }

}  // namespace clgate::judge
