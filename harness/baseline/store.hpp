#pragma once

#include <optional>
#include <string>
#include <vector>

#include "baseline/baseline.hpp"
#include "os/files.hpp"

namespace clgate::baseline {

os::Path path_of(const os::Path& folder, const std::string& key);

/// Throws Error if the folder holds no baseline.
std::vector<os::Path> files_of(const os::Path& folder);

/// Throws Error if the file is not valid, or its name is not its key.
Baseline load_file(const os::Path& file);

/// Nothing if the device has no file there.
std::optional<Baseline> load(const os::Path& folder, const std::string& key);

/// Replaces the file whole or not at all. The caller holds the folder's lock.
void save(const os::Path& folder, const Baseline& baseline);

}  // namespace clgate::baseline
