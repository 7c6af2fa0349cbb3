#pragma once

#include <string_view>

#include "model/results.hpp"

namespace clgate::model {

/// The files of clgate 1.0.0 do not say what a measurement is. This fills that in from the id, for the checks that
/// 1.0.0 had, and leaves any other alone. Nothing else reads a meaning into a rate's id.
void describe_from_id(std::string_view id, Measurement& measurement);

/// Nor do its results have a symptom, a call, `not_run` or `driver_changed`. These fill in what is missing from the
/// words of the signature, the detail and the changes.
void describe_from_text(Observation& observation);
void describe_from_text(DeviceResult& device);

}  // namespace clgate::model
