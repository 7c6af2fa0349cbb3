#pragma once

// Sets each measured rate against its stored one, with the host's own copy as witness.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "baseline/baseline.hpp"
#include "model/device.hpp"
#include "model/observation.hpp"
#include "stats/loss.hpp"

namespace clgate::judge {

using Measurements = std::map<std::string, model::Measurement>;
using StoredRates = std::map<std::string, baseline::StoredRate>;

/// A witness that has moved further than this, as a loss, shows a host in another state.
inline constexpr double kCalmWitness = 0.2;

/// How far a rate follows its witness: 1 if it slows just as much, and 0 if not at all.
struct Coupling {
  double loosest = 0;
  double likely = 0;
  double tightest = 0;
  double shared_noise = 0.6;    ///< the part of a rate's variance that the rest of its curve has too
  bool has_slow_modes = false;  ///< whole processes are slowed by something that the witness does not feel
  double slack = 0;             ///< how much less than `tightest` it follows a calm witness
};

Coupling coupling_of(const model::Measurement& measurement, const model::DeviceInfo& device);

/// Whether 1.0.0 recorded these rates, as it shows by one whose witness was then missing or of another kind.
bool are_of_release_1_0(const StoredRates& stored, const Measurements& measurements);

/// The stored witness, if it did the same work as this measurement's. For kernels, that of 1.0.0 did not.
std::optional<double> witness_in(const baseline::StoredRate& stored, const model::Measurement& measurement);

/// Where there are slow modes, these are the processes that give a rate its figure, in a baseline as in a run.
template <class Process, class LossOf>
std::vector<Process> faster_half(std::vector<Process> processes, LossOf loss_of) {
  std::ranges::sort(processes, {}, loss_of);
  processes.resize((processes.size() + 1) / 2);
  return processes;
}

/// One size of a curve. It points into the measurements and the stored rates.
struct Point {
  const std::string* id;
  const model::Measurement* measurement;
  const baseline::StoredRate* stored;
  double reference = 0;   ///< the stored value, in the measurement's unit
  bool overhead = false;  ///< by the stored value, so that a slowdown cannot change it
  stats::Loss loss;
  double spread = 0;  ///< of its own loss, between the baseline's processes
  double tolerance_percent = 0;

  double tolerance() const { return stats::loss_of(tolerance_percent / 100); }
};

struct Compared {
  std::vector<Point> points;
  std::optional<double> witness;  ///< its median loss beside the bandwidths
};

struct Circumstances {
  const model::DeviceInfo& device;
  bool link_is_slower = false;  ///< the witness then excuses no transfer
  std::size_t most_processes = 1;
};

/// A point for each measurement that has a stored rate, with no tolerance yet.
Compared set_against(const Measurements& measurements, const StoredRates& stored, const Circumstances& circumstances);

/// How much slower `value` is than `reference`, as a loss.
double loss_between(double reference, double value, model::Unit unit);

}  // namespace clgate::judge
