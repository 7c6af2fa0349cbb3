#pragma once

#include <optional>
#include <string>

#include "fleet/history.hpp"
#include "report/device_description.hpp"

namespace clgate::report {

/// A small plot leaves out the driver's events and the cliffs, so that the baseline can be seen.
enum class PlotSize { large, small };

/// An inline SVG of rate against size; of time against size if the whole series is latencies. It is styled by
/// attributes alone, which no content security policy blocks.
std::string plot(const Series& series, const std::optional<model::Ceiling>& ceiling, PlotSize size);

/// The same of a curve against time, with a mark where the driver changed.
std::string plot(const fleet::Trend& trend);

/// What the lines and marks of the plots mean.
std::string plot_legend(PlotSize size);

}  // namespace clgate::report
