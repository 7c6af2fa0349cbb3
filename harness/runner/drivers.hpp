#pragma once

#include <string>
#include <vector>

namespace clgate::runner {

/// Where an ICD loader would look for drivers: a folder, one .icd file, or a library.
std::string vendors_location();

/// The driver libraries that an ICD loader would load, each once; or only those of `icd`, if that is not empty.
/// An .icd file that cannot be read hides no other, and is named in `notes`.
std::vector<std::string> driver_libraries(const std::string& icd, std::vector<std::string>& notes);

}  // namespace clgate::runner
