#pragma once

#include <string>
#include <string_view>

#include "baseline/baseline.hpp"
#include "baseline/deviations.hpp"

namespace clgate::baseline {

/// Each format only adds keys and values, so older files are read as they are.
inline constexpr int kBaselineFormat = 3;

/// Each throws Error, naming `origin` and the place, for anything but a valid file.
Baseline parse_baseline(std::string_view text, const std::string& origin);
DriverFile parse_driver_file(std::string_view text, const std::string& origin);

/// Sorted, with one entry a line.
std::string to_text(const Baseline& baseline);

}  // namespace clgate::baseline
