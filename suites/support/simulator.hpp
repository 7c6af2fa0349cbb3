#pragma once

namespace clgate::suites {

/// On a simulator, skips a check whose kernels cover megabytes.
void require_hardware_speed();

}  // namespace clgate::suites
