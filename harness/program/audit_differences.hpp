#pragma once

#include "program/audit_runs.hpp"

namespace clgate::program::audit {

/// "status 1" or "SIGSEGV"
std::string ending_in_words(const os::Ending& ending);

/// Where the result of `run` first departs from that of `plain`, as a clause. Nothing if they are the same.
std::optional<std::string> difference(const Run& plain, const Run& run, const std::vector<std::string>& compared);

/// The same for the compared files alone.
std::optional<std::string> compared_difference(const Run& plain, const Run& run,
                                               const std::vector<std::string>& compared);

/// As difference(), for a run that was refused memory. It may stop with an error, and it may print more lines on its
/// way to the same result.
std::optional<std::string> mishandling(const Run& plain, const Run& run, const std::vector<std::string>& compared);

}  // namespace clgate::program::audit
