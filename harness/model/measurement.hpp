#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/observation.hpp"

namespace clgate::model {

/// Ends the series of a transfer whose call does not wait. The judge reads it from stored results too.
inline constexpr const char* kNonBlockingSeries = ", non-blocking";

/// Between a figure in `unit` and the time that one operation on `bytes` takes.
double to_seconds(double value, Unit unit, std::uint64_t bytes);
double from_seconds(double seconds, Unit unit, std::uint64_t bytes);
double convert(double value, Unit from, Unit to, std::uint64_t bytes);

/// The geometric mean of each figure over the processes. An optional figure is there only if every process has it.
Sample typical(const Measurement& measurement);

/// Adds the processes of `more` to `into`, in the unit of `into`.
void pool(Measurement& into, const Measurement& more);
void pool(Trait& into, const Trait& more);

double geometric_mean(const std::vector<double>& values);

}  // namespace clgate::model
