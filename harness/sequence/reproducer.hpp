#pragma once

#include <string>
#include <vector>

#include "sequence/plan.hpp"

namespace clgate::sequence {

/// Where a failure was seen, and what it was. Any text is safe here.
struct Occurrence {
  std::string platform;
  std::vector<std::string> devices;  ///< the name of the device under test, then that of its peer if it had one
  std::string failure;
};

/// One C file that follows the sequence's plan and builds with `cc FILE -lOpenCL`. The program exits with 1 where the
/// fault shows, 0 where it does not and 2 without the device; a hang ends it by SIGALRM.
std::string reproducer_of(const Sequence& sequence, const Capabilities& capabilities, const Occurrence& occurrence);

}  // namespace clgate::sequence
