#pragma once

#include <string>

#include "model/health.hpp"

namespace clgate::report {

/// Its first line is the reason and what to do, in at most 80 bytes.
std::string health_report(const model::NodeHealth& node);

/// For the textfile collector of Prometheus's node exporter.
std::string health_metrics(const model::NodeHealth& node);

}  // namespace clgate::report
