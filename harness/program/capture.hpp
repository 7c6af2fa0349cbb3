#pragma once

#include <string>
#include <vector>

#include "os/process.hpp"

namespace clgate::program {

struct Capture {
  os::Ending ending;  ///< of the program
  bool has_file = false;
};

/// Runs the program, writes its memory commands to `file`, and says on standard error what came of it. If there are
/// none, the file is left as it was. Throws Error before the program starts if the file cannot be written.
Capture capture(const std::vector<std::string>& command, const os::Path& file);

}  // namespace clgate::program
