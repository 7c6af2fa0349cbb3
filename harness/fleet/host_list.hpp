#pragma once

// The hosts that should have sent results.

#include <string>
#include <vector>

#include "os/files.hpp"

namespace clgate::fleet {

/// Takes names and Slurm ranges, a host file of MPI, or a table with a header. Throws Error, with the line, for what it
/// cannot be sure of, and if there is no host.
std::vector<std::string> read_host_list(const os::Path& file);

/// Those of `expected` that match none of `present`. Letter case is ignored, and a short name matches its full one.
std::vector<std::string> missing_hosts(const std::vector<std::string>& expected,
                                       const std::vector<std::string>& present);

}  // namespace clgate::fleet
