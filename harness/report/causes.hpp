#pragma once

// The sentence for each cause.

#include <string>

#include "model/results.hpp"

namespace clgate::report {

/// Gives each verdict and doubt that has no message yet its sentence, and each red result the command that reruns it.
/// Results that were read from a file keep their words.
void put_into_words(model::Results& results);
void put_into_words(model::CheckResult& check, const model::Options& options, const model::DeviceInfo& device);

std::string sentence_of(const model::Doubt& doubt, const model::HostRun& run, const model::DeviceResult& result);

}  // namespace clgate::report
