#pragma once

// The hosts that should have sent results.

#include <string>
#include <vector>

#include "os/files.hpp"

namespace clgate::fleet {

/// Names parted by blanks, commas or line ends, with comments from '#'. Throws Error if there is none.
std::vector<std::string> read_host_list(const os::Path& file);

/// Those of `expected` that match none of `present`. Letter case is ignored, and a short name matches its full one.
std::vector<std::string> missing_hosts(const std::vector<std::string>& expected,
                                       const std::vector<std::string>& present);

}  // namespace clgate::fleet
