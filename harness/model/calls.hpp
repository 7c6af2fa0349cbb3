#pragma once

// Which OpenCL functions each check calls, from suites/calls.txt, which ci/calls.py writes from real runs.

#include <string>
#include <string_view>

namespace clgate::model {

/// Whether the check may call a function that matches the filter. It errs towards yes, as for a check that was never
/// seen to run.
bool may_call(const std::string& id, std::string_view filter);

/// The same for one function, but no for such a check.
bool is_known_to_call(const std::string& id, const std::string& function);

/// Whether any check calls a function that matches the glob.
bool is_ever_called(const std::string& glob);

}  // namespace clgate::model
