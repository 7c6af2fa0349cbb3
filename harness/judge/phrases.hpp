#pragma once

// The words that the messages of checks and the stories of curves share.

#include <string>

#include "judge/points.hpp"
#include "judge/policy.hpp"

namespace clgate::judge {

inline constexpr const char* kOverheadTitle = "Overhead of short commands";

/// "16%", and "16% slower" or "16% faster".
std::string percent(double loss);
std::string change_of(double loss);

/// The same, or of processor time "3.20 times as much".
std::string change_of(double loss, model::Aspect aspect);

/// "40.5 GB/s"
std::string measured_value(const Point& point);

/// "tolerance 10%", or "overhead tolerance 50%".
std::string tolerance_text(const Point& point);

/// "confirmed in 3 fresh processes", for a failure that `processes` saw in all.
std::string confirmed_by(std::size_t processes);

/// The same, unless the policy could ask for no process.
std::string confirmation(std::size_t processes, const Policy& policy);

}  // namespace clgate::judge
