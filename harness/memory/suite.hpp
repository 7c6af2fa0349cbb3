#pragma once

// What every suite is written in. docs/writing-a-check.md is the guide.

#include <algorithm>

#include "check/registry.hpp"
#include "check/rules.hpp"
#include "memory/buffer.hpp"
#include "memory/matrix.hpp"
#include "memory/properties.hpp"
#include "memory/user_event_block.hpp"

namespace clgate::suites {

using namespace memory;

}  // namespace clgate::suites
