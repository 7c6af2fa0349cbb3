#pragma once

// The checks with which a run begins, so that a failure comes early.

#include <set>
#include <string>
#include <vector>

#include "judge/known_failures.hpp"
#include "os/files.hpp"

namespace clgate::runner {

/// The checks that are red in the results of this folder; none if those cannot be read.
std::set<std::string> red_checks_in(const os::Path& out);

/// A few cheap contracts that meet each command, and need few probes. There are none if they would be most of the run.
std::set<std::string> opening_of(const std::vector<model::CheckInfo>& checks, const judge::KnownFailures& known);

}  // namespace clgate::runner
