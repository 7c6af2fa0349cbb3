#pragma once

#include <string>
#include <vector>

#include "support/command.hpp"

namespace clgate::test {

/// One line of a table in this folder. README.md gives the columns.
struct Detection {
  std::string faults;
  std::string check;
  std::string signature;
  std::string extra;
  std::string baseline_faults;
  bool needs_new_pocl = false;

  /// `clgate <command>` on this check alone, as a shell script.
  std::string script(const std::string& command) const;
};

std::vector<Detection> detections();

/// The names of the fault layer's modes of one class: "fault", "legal" or "survival".
std::vector<std::string> modes_of_class(const std::string& wanted);

/// A GoogleTest name.
std::string as_name(std::string text);

}  // namespace clgate::test
