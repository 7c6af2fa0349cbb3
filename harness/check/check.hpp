#pragma once

// All that a suite is written in. docs/writing-a-check.md is the guide.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "check/assertions.hpp"
#include "check/buffers.hpp"
#include "check/cases.hpp"
#include "check/context.hpp"
#include "check/measure.hpp"
#include "check/registry.hpp"
#include "device/pattern_kernels.hpp"
#include "device/timing.hpp"

namespace clgate::suites {

using namespace check;
using namespace device;

}  // namespace clgate::suites
