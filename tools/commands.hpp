#pragma once

#include <string>
#include <vector>

#include "model/verdict.hpp"

namespace clgate::tools {

using Arguments = std::vector<std::string>;
using model::ExitStatus;

// Each throws Error if it cannot run.
ExitStatus devices(const Arguments& arguments);
ExitStatus list(const Arguments& arguments);
ExitStatus describe(const Arguments& arguments);
ExitStatus run(const Arguments& arguments);
ExitStatus health(const Arguments& arguments);
ExitStatus baseline_update(const Arguments& arguments);
ExitStatus baseline_show(const Arguments& arguments);
ExitStatus baseline_check(const Arguments& arguments);
ExitStatus compare(const Arguments& arguments);
ExitStatus report(const Arguments& arguments);
ExitStatus export_results(const Arguments& arguments);
ExitStatus explore(const Arguments& arguments);
ExitStatus capture(const Arguments& arguments);
ExitStatus audit(const Arguments& arguments);

}  // namespace clgate::tools
