#pragma once

// Curves and rates in the formats of tools that keep a history. docs/report-formats.md describes them.

#include <array>
#include <string>
#include <vector>

#include "model/results.hpp"

namespace clgate::report {

enum class ExportFormat { csv, benchmark_action, bencher };
constexpr auto names_of(ExportFormat) { return std::array{"csv", "benchmark-action", "bencher"}; }

struct Export {
  std::string text;  ///< empty if no rate was measured
  std::vector<std::string> notes;
};

Export export_rates(const std::vector<model::HostRun>& runs, ExportFormat format);

}  // namespace clgate::report
