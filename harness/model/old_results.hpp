#pragma once

#include "model/results.hpp"

namespace clgate::model {

/// Fills in what earlier releases stored only in words: the cause of a verdict, the symptom of a failure, and what a
/// rate's id says of it. This is the only code that reads a meaning into a message.
void migrate(DeviceResult& device);

}  // namespace clgate::model
