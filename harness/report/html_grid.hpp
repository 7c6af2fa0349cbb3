#pragma once

#include <string>

#include "report/html_sections.hpp"

namespace clgate::report {

/// A table of the kinds of object against what commands do, in which one bug tends to fill a row or a column. Empty
/// if the results name no cell, or if a large fleet has left out the checks.
std::string command_grid(const model::DeviceResult& result, const PageSections& sections);

}  // namespace clgate::report
