#pragma once

#include <string>

#include "model/results.hpp"

namespace clgate::report {

class Overview;

struct Style {
  bool colour = false;
  bool verbose = false;  ///< with the tables of rates, and nothing left out of a green run
  std::string folder;    ///< where the reports are, if that is to be said
};

/// The end of a run: what broke, was fixed and changed, what was not checked, and the verdict. That is the last line,
/// unless the run is red and ends with the command that accepts or repeats it.
std::string console_report(const model::Results& results, const Style& style);
std::string console_report(const Overview& overview, const Style& style);

/// For `clgate describe`: each device's traits, rates and cliffs.
std::string describe_report(const model::Results& results);

}  // namespace clgate::report
