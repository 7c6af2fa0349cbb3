#pragma once

#include "model/results.hpp"
#include "os/files.hpp"

namespace clgate::report {

/// Writes results.json, junit.xml, summary.md and report.html, each atomically. Creates the folder. Throws Error.
void write_reports(const os::Path& folder, const model::Results& results);

/// So that neither a kill nor an error leaves an earlier run's green behind. What cannot be removed cannot be written
/// either, which is the error to give.
void remove_reports(const os::Path& folder);

}  // namespace clgate::report
