#pragma once

#include <string>

#include "os/files.hpp"
#include "report/overview.hpp"

namespace clgate::report {

std::string junit_report(const Overview& overview);

/// Under 60,000 characters, which a pull request comment can hold.
std::string markdown_report(const Overview& overview);

/// One page of under 5 MB that needs no script, style sheet or network.
std::string html_report(const Overview& overview);

/// Writes all four files.
void write_reports(const os::Path& folder, const Overview& overview);

}  // namespace clgate::report
