#pragma once

#include <string>
#include <vector>

#include "script/script.hpp"

namespace clgate::script {

/// Where a failure was seen, and what it was. Any text is safe here.
struct Occurrence {
  std::string platform;
  std::vector<std::string> devices;  ///< the name of the device under test, then that of its peer if it had one
  std::vector<std::string> lines;    ///< for the comment at the top
};

/// One C file that builds with `cc FILE -lOpenCL`. The program exits with 1 or dies of a signal where the fault shows,
/// with 0 where it does not, and 2 if it cannot get that far, as without the device.
std::string program_of(const Script& script, const Occurrence& occurrence);

}  // namespace clgate::script
