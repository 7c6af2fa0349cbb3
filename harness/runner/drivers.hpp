#pragma once

#include <map>
#include <string>
#include <vector>

#include "os/files.hpp"

namespace clgate::runner {

/// Where an ICD loader would look for drivers: a folder, one .icd file, or a library.
std::string vendors_location();

/// The driver libraries that an ICD loader would load, each once; or only those of `icd`, if that is not empty.
/// An .icd file that cannot be read hides no other, and is named in `notes`.
std::vector<std::string> driver_libraries(const std::string& icd, std::vector<std::string>& notes);

/// The installation prefix that holds this library or is this folder, such as a conda environment; else empty.
os::Path prefix_of(const os::Path& path);

/// Those of this process that choose, locate or steer a driver.
std::map<std::string, std::string> driver_variables();

/// Folds the variables that steer a driver, this process's and the `given` ones, into the fingerprint of its libraries.
std::string with_variables(std::string fingerprint, std::map<std::string, std::string> given);

/// Whether `icd` names an installation prefix that does not hold this library.
bool is_outside_prefix(const os::Path& library, const os::Path& icd);

}  // namespace clgate::runner
