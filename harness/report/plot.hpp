#pragma once

#include <optional>
#include <string>

#include "fleet/history.hpp"
#include "report/device_description.hpp"

namespace clgate::report {

/// Text as it may stand in HTML or SVG, also within an attribute.
std::string escape_html(std::string_view text);

/// An inline SVG of rate against size; of time against size if the whole series is latencies. It is styled by
/// attributes alone, which no content security policy blocks.
std::string plot(const Series& series, const std::optional<model::Ceiling>& ceiling);

/// The same of a curve against time, with a mark where the driver changed.
std::string plot(const fleet::Trend& trend);

/// What the lines and marks of the plots mean.
std::string plot_legend();

}  // namespace clgate::report
