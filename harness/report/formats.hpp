#pragma once

#include <string>

#include "os/files.hpp"
#include "report/overview.hpp"

namespace clgate::report {

/// Half of the 30 MB that GitLab reads.
inline constexpr std::size_t kJunitBudget = 15'000'000;

/// Cases that do not fit in `budget` bytes are summed up, the red ones last. The totals count them all.
std::string junit_report(const Overview& overview, std::size_t budget = kJunitBudget);

/// Under 60,000 characters, which a pull request comment can hold.
std::string markdown_report(const Overview& overview);

/// One page of under 5 MB that needs no network, and can be read without its script and style.
std::string html_report(const Overview& overview);

/// Writes all four files.
void write_reports(const os::Path& folder, const Overview& overview);

}  // namespace clgate::report
