#pragma once

#include <vector>

#include "device/opencl.hpp"
#include "script/script.hpp"

namespace clgate::device {

/// Makes the calls that the script's C program would make, and ends the process as that would.
[[noreturn]] void replay(const std::vector<script::Step>& steps, const std::vector<cl::Device>& devices);

}  // namespace clgate::device
