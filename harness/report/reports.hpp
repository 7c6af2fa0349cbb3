#pragma once

#include "model/results.hpp"
#include "os/files.hpp"

namespace clgate::report {

/// Writes results.json, junit.xml, summary.md and report.html, each atomically. Creates the folder. Throws Error.
void write_reports(const os::Path& folder, const model::Results& results);

}  // namespace clgate::report
