#pragma once

#include <vector>

#include "model/results.hpp"
#include "os/files.hpp"

namespace clgate::fleet {

/// Judges the results at `after` against those at `before`. A fleet is taken a few hosts at a time, and its results are
/// merged as `report` does. Throws Error if a file cannot be read, or the old results hold no device.
model::Results compare_files(const os::Path& before, const os::Path& after, model::Judging judging);

}  // namespace clgate::fleet
