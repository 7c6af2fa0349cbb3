#include "model/measurement.hpp"

#include <cmath>
#include <utility>

namespace clgate::model {

double to_seconds(double value, Unit unit, std::uint64_t bytes) {
  return unit == Unit::microseconds ? value * 1e-6 : static_cast<double>(bytes) / (value * 1e9);
}

double from_seconds(double seconds, Unit unit, std::uint64_t bytes) {
  return unit == Unit::microseconds ? seconds * 1e6 : static_cast<double>(bytes) / (seconds * 1e9);
}

double convert(double value, Unit from, Unit to, std::uint64_t bytes) {
  return from == to ? value : from_seconds(to_seconds(value, from, bytes), to, bytes);
}

bool is_overhead(const Measurement& shape, double value) {
  constexpr std::uint64_t kNegligibleBytes = 16 << 10;
  // About five times the fixed cost of a command, which is 15 to 35 us on the drivers tried.
  constexpr double kShortSeconds = 100e-6;
  // Processor time is as unsteady as a short command, since it depends on who shares the core.
  if (is_processor_time(shape.curve.aspect)) return true;
  const bool is_large = shape.bytes >= kLargeTransfer;
  const bool moves_nothing = is_large && shape.unit == Unit::microseconds;
  if (moves_nothing || shape.bytes <= kNegligibleBytes) return true;
  return !(is_large && is_transfer(shape.curve.operation)) &&
         to_seconds(value, shape.unit, shape.bytes) < kShortSeconds;
}

bool is_link_bound(const Measurement& shape, const DeviceInfo& device) {
  const Curve& curve = shape.curve;
  if (device.unified_memory || !is_transfer(curve.operation) || curve.operation == Operation::migrate) return false;
  // The host copies a staged read piece by piece, and waits for the link in between. An upload keeps it copying, and
  // page faults take most of a read into untouched memory.
  return !shape.host_bound || (curve.operation == Operation::read && curve.memory != HostSide::untouched);
}

Measurement placed_on(const DeviceInfo& device, Measurement measurement) {
  measurement.link_bound = is_link_bound(measurement, device);
  measurement.on_cpu = device.type == DeviceType::cpu;
  return measurement;
}

double geometric_mean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

Sample typical(const Measurement& measurement) {
  const auto mean_of = [&](auto figure) -> std::optional<double> {
    std::vector<double> values;
    for (const Sample& sample : measurement.samples) {
      const std::optional<double> value = sample.*figure;
      if (!value) return std::nullopt;
      values.push_back(*value);
    }
    return values.empty() ? std::nullopt : std::optional(geometric_mean(values));
  };
  return {.value = mean_of(&Sample::value).value_or(0),
          .event_value = mean_of(&Sample::event_value),
          .host_ratio = mean_of(&Sample::host_ratio),
          .start_delay_us = mean_of(&Sample::start_delay_us),
          .link_ratio = mean_of(&Sample::link_ratio),
          .store_ratio = mean_of(&Sample::store_ratio)};
}

void pool(Measurement& into, const Measurement& more) {
  for (const auto samples : {&Measurement::samples, &Measurement::against}) {
    for (Sample sample : more.*samples) {
      sample.value = convert(sample.value, more.unit, into.unit, into.bytes);
      if (sample.event_value) sample.event_value = convert(*sample.event_value, more.unit, into.unit, into.bytes);
      if (more.host_mimics != into.host_mimics) sample.host_ratio.reset();
      (into.*samples).push_back(sample);
    }
  }
}

void pair_with(Measurement& measurement, const Measurement& old) {
  Measurement as_against = old;
  as_against.against = std::exchange(as_against.samples, {});
  pool(measurement, as_against);
}

void pool(Trait& into, const Trait& more) {
  into.unanimous = into.unanimous && more.unanimous && into.value == more.value;
  into.ratios.insert(into.ratios.end(), more.ratios.begin(), more.ratios.end());
}

}  // namespace clgate::model
