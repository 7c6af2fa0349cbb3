#pragma once

// The names from the layers below that this folder and the suites use without their namespace.

#include <fmt/format.h>

#include "check/assertions.hpp"
#include "check/cases.hpp"
#include "check/context.hpp"
#include "check/measure.hpp"
#include "model/command.hpp"

namespace clgate::memory {

using namespace check;
using namespace device;
using model::Access, model::HostMemory, model::MapMode, model::Migration, model::Placement, model::kMainPlacements;
using model::Action, model::Command, model::CommandInfo, model::ObjectKind, model::Storage, model::Variant;
using model::Bytes, model::ConstBytes, model::Layout, model::Pattern, model::Range, model::Triple, model::volume;
using model::HostSide, model::Operation;

}  // namespace clgate::memory
