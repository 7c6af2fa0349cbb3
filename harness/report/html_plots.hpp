#pragma once

// Which plots report.html shows where. Each function gives nothing if there is nothing to plot.

#include <cstddef>
#include <string>
#include <vector>

#include "report/outline.hpp"

namespace clgate::report {

/// For the first screen: a few small plots of reads from a buffer.
std::string plots_of_readback(const model::DeviceResult& result);

/// The series of the first checks of a finding's story.
std::string plots_of_story(const Finding& finding);

/// Every series with its figures. Those with a failure come first.
std::string plots_of_card(const model::DeviceResult& result);

std::string plots_of_history(const std::vector<fleet::Trend>& trends, std::size_t budget);

}  // namespace clgate::report
