#pragma once

#include <map>
#include <string>

#include "os/files.hpp"

namespace clgate::os {

/// Loads a shared library for good and returns the file that the dynamic linker chose. Throws Error with its reason.
Path load_library(const std::string& name);

/// For each shared library of this process, by its file, what tells its build from any other: the notes that hold its
/// build id, or else a hash of the file. Those in `known` are left out.
using Builds = std::map<std::string, std::string>;
Builds loaded_builds(const Builds& known = {});

}  // namespace clgate::os
