#pragma once

#include <string>
#include <vector>

#include "os/process.hpp"

namespace clgate::program {

/// What to say if the layer never heard from the program. A loader loads its layers only at the first call.
inline constexpr const char* kLayerNotLoaded =
    "the layer was not loaded: either the program made no OpenCL call, or its loader (libOpenCL.so.1) takes no layer.\n"
    "Those that do are ocl-icd from 2.3 on and Khronos's; put the folder of one first on LD_LIBRARY_PATH";

/// The user's command, with clgate's layer between the program and any layers of the user's own. Throws Error if the
/// program or the layer is missing.
os::Launch launch_with_layer(const std::vector<std::string>& command);

}  // namespace clgate::program
