#pragma once

// What a merge reads: results files, and the list of hosts that should have sent one.

#include <string>
#include <vector>

#include "os/files.hpp"

namespace clgate::report {

struct Inputs {
  std::vector<os::Path> files;   ///< each once
  bool includes_output = false;  ///< the results.json that the merge will replace is among the files
};

/// A search of folders passes over what an earlier merge left in `out`, whose failures may be long mended.
Inputs find_inputs(const std::vector<os::Path>& paths, const os::Path& out);

/// Notes that the results.json now in `out` holds nothing that is not in other files.
void mark_as_derived(const os::Path& out);

/// Names parted by blanks, commas or line ends, with comments from '#'. Throws Error if there is none.
std::vector<std::string> read_host_list(const os::Path& file);

/// Those of `expected` that match none of `present`. Letter case is ignored, and a short name matches its full one.
std::vector<std::string> missing_hosts(const std::vector<std::string>& expected,
                                       const std::vector<std::string>& present);

}  // namespace clgate::report
