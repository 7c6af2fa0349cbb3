#pragma once

namespace clgate::suites {

/// Skips a check whose kernels cover megabytes if the device runs them at a simulator's speed.
void require_hardware_speed();

}  // namespace clgate::suites
