#pragma once

#include <string>

namespace clgate::model {

/// Linux tells an Arm CPU by two numbers, as in the class "0x41-0xd4f-72cores". This gives "arm-neoverse-v2-72cores",
/// and leaves any other class alone. clgate 1.0.0 stored the numbers.
std::string with_cpu_named(const std::string& host_class);

}  // namespace clgate::model
