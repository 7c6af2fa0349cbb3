#pragma once

#include "runner/culprits.hpp"

namespace clgate::runner {

/// Counts the passes of each command on each kind of object, and gives each failure the cells that are to blame.
void fill_cells(model::DeviceResult& result, const ConductOfChecks& conduct);

}  // namespace clgate::runner
