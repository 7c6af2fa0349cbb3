#pragma once

// Which failures of a run are one bug, where their signatures do not tell.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/results.hpp"

namespace clgate::runner {

/// By the id of each check that ran to its end, the OpenCL functions that it used.
using CallsOfChecks = std::map<std::string, std::set<std::string>>;

/// Gives each failure the topic of its bug. Wrong data shows in many checks and in many ways, so it goes by the call
/// that best tells those checks from the ones that passed. A random sequence goes by the commands that it shrank to.
void name_culprits(const std::vector<model::CheckResult*>& failures, const std::vector<std::string>& passed,
                   const CallsOfChecks& calls);

}  // namespace clgate::runner
