#pragma once

#include <string_view>

#include "model/observation.hpp"

namespace clgate::model {

/// The files of clgate 1.0.0 do not say what a measurement is. This fills that in from the id, for the checks that
/// 1.0.0 had, and leaves any other alone. Nothing else reads a meaning into a rate's id.
void describe_from_id(std::string_view id, Measurement& measurement);

}  // namespace clgate::model
