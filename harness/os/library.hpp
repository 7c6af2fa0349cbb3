#pragma once

#include <string>

#include "os/files.hpp"

namespace clgate::os {

/// Loads a shared library for good and returns the file that the dynamic linker chose. Throws Error with its reason.
Path load_library(const std::string& name);

/// A function of the libraries that the program was linked with, or null.
void* find_function(const char* name);

}  // namespace clgate::os
