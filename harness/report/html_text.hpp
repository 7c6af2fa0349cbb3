#pragma once

// The smallest pieces of report.html. Text from drivers and users enters the page only through escape_html().

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

#include "report/overview.hpp"

namespace clgate::report {

/// Text as it may stand in HTML or SVG, also within an attribute in double quotes.
std::string escape_html(std::string_view text);

/// With the attribute `wrap`, long lines are broken even where the style sheet is blocked.
std::string command_block(const std::string& command);

/// Says how much of a list did not fit; empty if all did.
std::string and_more(std::size_t left_out);

/// A verdict as the page shows it, the most urgent first. The style sheet and the filter go by these names.
enum class Mark { failed, outlier, open, fixed, known, passed };
constexpr auto names_of(Mark) { return std::array{"failed", "outlier", "open", "fixed", "known", "passed"}; }
using model::name_of;

/// Tells marks apart without colour.
std::string_view symbol_of(Mark mark);

Mark mark_of(const Tally& tally);

}  // namespace clgate::report
