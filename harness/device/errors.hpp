#pragma once

#include <string>

namespace clgate::device {

/// "CL_INVALID_VALUE"
std::string error_name(int code);

}  // namespace clgate::device
