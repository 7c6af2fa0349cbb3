#pragma once

#include <vector>

#include "judge/curves.hpp"
#include "model/results.hpp"

namespace clgate::judge {

/// One story for each cause of slower points: long runs first, then bandwidths, and overhead last. `result` has its
/// curves.
std::vector<model::Story> tell_stories(const std::vector<CurveVerdict>& verdicts, const model::DeviceResult& result,
                                       const model::Options& options, const Policy& policy);

}  // namespace clgate::judge
