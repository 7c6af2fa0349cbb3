#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "device/timing.hpp"
#include "model/observation.hpp"

namespace clgate::check {

/// One timed operation, verified outside its timed span.
struct Repeat {
  device::Timing timing;
  std::optional<double> host_seconds;   ///< of a host copy of as many bytes, made just before or after
  std::optional<double> link_seconds;   ///< of a kernel that moves as many over the link
  std::optional<double> store_seconds;  ///< of the host's streaming stores of as many
};

/// Adds this process's sample to `shape`: the medians of the repeats.
model::Measurement with_sample(model::Measurement shape, const std::vector<Repeat>& repeats);

/// Repeats an operation, after one or more `warm_ups` that do not count, for about as long as it takes to get a steady
/// median, and adds the sample. `repeat` is given 0, 1, 2 and so on. From 32 MiB up every repeat counts.
/// `seconds` allows more time than usual, for an operation that takes far longer to prepare than to time.
model::Measurement measure(const model::Measurement& shape, const std::function<Repeat(int)>& repeat, int warm_ups = 1,
                           double seconds = 0);

double seconds_of(const std::function<void()>& work);

/// Noise only adds time, so the shortest of a few tries is the truest.
double shortest_of(int tries, const std::function<double()>& timed);

/// A latency below 1 MiB, and a rate from there up.
model::Unit unit_for(std::size_t bytes);

/// Records a trait that rests on timing: "yes" if `ratio` is at least `threshold`, and else "no".
void record_timed_trait(double ratio, double threshold, const std::string& if_yes, const std::string& if_no);

}  // namespace clgate::check
