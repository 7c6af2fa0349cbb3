#pragma once

#include <string>

#include "model/results.hpp"

namespace clgate::report {

class Overview;

struct Style {
  bool colour = false;
  bool verbose = false;  ///< with the tables of rates, and nothing left out of a green run
};

/// The end of a run: what failed and why, what changed, what was not checked, the verdict, and what to run next.
std::string console_report(const model::Results& results, Style style);
std::string console_report(const Overview& overview, Style style);

/// For `clgate describe`: each device's traits, rates and cliffs.
std::string describe_report(const model::Results& results);

}  // namespace clgate::report
