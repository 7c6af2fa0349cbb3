#pragma once

// Which results files a merge reads.

#include <vector>

#include "os/files.hpp"

namespace clgate::fleet {

struct Inputs {
  std::vector<os::Path> files;   ///< each once
  bool includes_output = false;  ///< the results.json that the merge will replace is among the files
};

/// A search of folders passes over what an earlier merge left in `out`, whose failures may be long mended.
Inputs find_inputs(const std::vector<os::Path>& paths, const os::Path& out);

/// Notes that the results.json now in `out` holds nothing that is not in other files.
void mark_as_derived(const os::Path& out);

}  // namespace clgate::fleet
