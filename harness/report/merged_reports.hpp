#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/files.hpp"
#include "report/console.hpp"

namespace clgate::report {

struct MergeRequest {
  std::vector<os::Path> inputs;  ///< results files, or folders with some below them
  os::Path out;
  std::optional<os::Path> expect_hosts;
  Style style;
};

struct MergeResult {
  std::string console;
  model::ExitStatus status = model::ExitStatus::could_not_run;
};

/// All of `clgate report`: merges the inputs, and writes the four reports.
/// Throws Error if the list of hosts cannot be read or `out` cannot be written.
MergeResult merge_reports(const MergeRequest& request);

}  // namespace clgate::report
