#pragma once

// What a script can do without. No model says what a changed script must give, so each cut is one that leaves the
// script valid and its claim true on any sound driver. Only a replay can tell whether the fault still shows.

#include <set>
#include <vector>

#include "script/script.hpp"

namespace clgate::script {

struct Cut {
  std::set<std::size_t> steps;  ///< by number
  std::vector<Step> instead;    ///< each takes the place of the step with its number
};

/// Any number of them may be made together.
std::vector<Cut> cuts_of(const Script& script);

Script without(Script script, std::span<const Cut> cuts);

}  // namespace clgate::script
