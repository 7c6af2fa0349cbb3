#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/device.hpp"
#include "model/observation.hpp"

namespace clgate::model {

/// From this size up, an operation that moves its bytes is given as a rate, and below it as a time.
inline constexpr std::uint64_t kLargeTransfer = std::uint64_t{1} << 20;

/// Whether an operation of this shape, with this figure, takes little more than the fixed cost of a command.
bool is_overhead(const Measurement& shape, double value);

/// Whether the link to the device limits an operation of this shape: all of it, or for a staged read a part.
bool is_link_bound(const Measurement& shape, const DeviceInfo& device);

/// With what follows from the device filled in: `link_bound` and `on_cpu`.
Measurement placed_on(const DeviceInfo& device, Measurement measurement);

/// Between a figure in `unit` and the time that one operation on `bytes` takes.
double to_seconds(double value, Unit unit, std::uint64_t bytes);
double from_seconds(double seconds, Unit unit, std::uint64_t bytes);
double convert(double value, Unit from, Unit to, std::uint64_t bytes);

/// The geometric mean of each figure over the processes. An optional figure is there only if every process has it.
Sample typical(const Measurement& measurement);

/// Adds the processes of `more` to `into`, in the unit of `into`.
void pool(Measurement& into, const Measurement& more);
void pool(Trait& into, const Trait& more);

/// Makes the samples of `old` those that the samples of `measurement` are set against.
void pair_with(Measurement& measurement, const Measurement& old);

double geometric_mean(const std::vector<double>& values);

}  // namespace clgate::model
