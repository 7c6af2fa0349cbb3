#pragma once

#include <string_view>

namespace clgate::model {

/// This program's version, such as "1.0.0".
std::string_view version();

/// Compares dotted versions number by number.
bool is_newer(std::string_view candidate, std::string_view reference);

}  // namespace clgate::model
