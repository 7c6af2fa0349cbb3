#pragma once

#include <string>

#include "baseline/baseline.hpp"
#include "model/results.hpp"

namespace clgate::judge {

/// The entry that makes this failure a known one. What takes the device down is not run again.
baseline::KnownFailure accepted(const model::CheckResult& failed, const std::string& reason);

}  // namespace clgate::judge
