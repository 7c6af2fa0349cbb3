#pragma once

// Which failures of a run are one bug, where their signatures do not tell.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/results.hpp"
#include "protocol/uses.hpp"

namespace clgate::runner {

/// What a check that ran to its end did.
struct Conduct {
  std::set<std::string> calls;  ///< OpenCL functions
  std::vector<protocol::Use> uses;
};
using ConductOfChecks = std::map<std::string, Conduct>;

/// Gives each failure the topic of its bug: the call, and the condition on it, that best tell the failures of one kind
/// from the passes among `all`. A random sequence goes by the commands that it shrank to.
void name_culprits(const std::vector<model::CheckResult*>& failures, const std::vector<model::CheckResult>& all,
                   const ConductOfChecks& conduct);

}  // namespace clgate::runner
