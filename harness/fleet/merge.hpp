#pragma once

#include <string>
#include <vector>

#include "fleet/merged.hpp"
#include "os/files.hpp"

namespace clgate::fleet {

/// Merges results files into one run a host, and finds the outliers. A file that cannot be read, and an expected host
/// that sent nothing, become problems. `out` is the folder that the merge is for: links to reproducers start there.
/// Throws Error if the results.json in it is among the files and cannot be read.
Merged merge_files(const std::vector<os::Path>& files, const std::vector<std::string>& expected_hosts,
                   const os::Path& out);

}  // namespace clgate::fleet
