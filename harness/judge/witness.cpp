#include "judge/witness.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "model/measurement.hpp"
#include "stats/estimates.hpp"

namespace clgate::judge {
namespace {

using model::Measurement;
using model::Operation;

/// A transfer is taken to do no more host work than this many copies of its bytes.
constexpr double kMostCopies = 3;

/// What all processes of one run share, and more of them cannot average away, as a part of the spread.
constexpr double kDriftPerSpread = 0.3;

/// Runs or hosts that the baseline has seen to differ by more than that differ mostly at all sizes together.
constexpr double kSharedOfLearnedDrift = 0.6;

/// The standard deviation of what the scheduler adds to a command for a whole run, which no spread shows. It is larger
/// where the driver hands the command to a thread that may be asleep.
constexpr double kJitterSeconds = 2e-6;
constexpr double kHandOffJitterSeconds = 12e-6;

/// This many processes give a spread of their own, and are enough to leave out those that met another host.
constexpr std::size_t kFewestToStandAlone = 3;

/// A rate that follows its witness at least this far is as well judged on a disturbed host as on a calm one.
constexpr double kFirmCoupling = 0.8;

/// The losses of one process.
struct Reading {
  double raw = 0;
  double witness = 0;
};

/// The logarithm of the stored speed over that of the host's copy, if both sides timed that copy.
std::optional<double> stored_ratio(const Point& point) {
  const baseline::StoredRate& stored = *point.stored;
  const auto has_ratio = [](const model::Sample& sample) { return sample.host_ratio.has_value(); };
  const std::optional<double> witness = witness_in(stored, *point.measurement);
  if (!witness || !std::ranges::all_of(point.measurement->samples, has_ratio)) return std::nullopt;
  return loss_between(stored.value, *witness, stored.unit);
}

/// A point with no witness of its own has `borrowed`.
std::vector<Reading> readings_of(const Point& point, double borrowed) {
  const std::optional<double> ratio = stored_ratio(point);
  std::vector<Reading> readings;
  for (const model::Sample& sample : point.measurement->samples) {
    const double raw = loss_between(point.reference, sample.value, point.measurement->unit);
    readings.push_back({raw, ratio ? raw + std::log(sample.host_ratio.value_or(1)) - *ratio : borrowed});
  }
  return readings;
}

/// The less the witness has moved, the less rests on how far the rate follows it.
std::vector<Reading> calm_ones(const std::vector<Reading>& readings) {
  std::vector<Reading> calm = readings;
  std::erase_if(calm, [](const Reading& reading) { return std::abs(reading.witness) > kCalmWitness; });
  return calm.size() >= kFewestToStandAlone ? calm : readings;
}

/// The host's copy jitters far more than a transfer that the link binds. Within that jitter, the baseline has shown how
/// little the transfer follows it.
void discount_jitter(std::vector<Reading>& readings, const baseline::StoredRate& stored) {
  if (stored.ratio_spread <= stored.spread) return;
  const double jitter = std::min(kCalmWitness, 2 * stored.ratio_spread);
  const double unfelt = 1 - stored.spread / stored.ratio_spread;
  for (Reading& reading : readings) reading.witness -= unfelt * std::clamp(reading.witness, -jitter, jitter);
}

std::vector<double> mix_of(const std::vector<Reading>& readings, double of_raw, double of_witness) {
  std::vector<double> figures(readings.size());
  std::ranges::transform(readings, figures.begin(),
                         [&](const Reading& reading) { return of_raw * reading.raw + of_witness * reading.witness; });
  return figures;
}

/// 1 while the host is well within what counts as calm, and falling to 0 at the edge of that.
double calmness_of(const std::vector<Reading>& readings) {
  return std::clamp(2 * (1 - std::abs(stats::median(mix_of(readings, 0, 1))) / kCalmWitness), 0.0, 1.0);
}

Coupling coupling_at(const Point& point, const Circumstances& circumstances) {
  Coupling coupling = coupling_of(*point.measurement, circumstances.device);
  // The host can explain only the time that is spent copying, however slow it has become.
  const std::optional<double> ratio = stored_ratio(point);
  double share = ratio ? std::min(1.0, kMostCopies * std::exp(*ratio)) : point.overhead ? 0 : 1;
  if (circumstances.link_is_slower && is_transfer(point.measurement->curve.operation)) share = 0;
  for (double* part : {&coupling.loosest, &coupling.likely, &coupling.tightest, &coupling.slack}) *part *= share;
  return coupling;
}

void add_errors(Point& point, const std::vector<double>& own, const Coupling& coupling, std::size_t most_processes) {
  const baseline::StoredRate& stored = *point.stored;
  const Measurement& measurement = *point.measurement;
  stats::Loss& loss = point.loss;
  const double before = point.spread;
  const double now = std::max(before, own.size() >= kFewestToStandAlone ? stats::robust_spread(own) : 0);
  const double drift = std::max(kDriftPerSpread * now, stored.drift);
  const auto variance_after = [&](std::size_t processes) {
    return now * now / static_cast<double>(processes) + before * before / static_cast<double>(stored.processes) +
           drift * drift;
  };
  const bool hands_off = !measurement.blocking && measurement.host_bound;
  const double jitter = std::log1p((hands_off ? kHandOffJitterSeconds : kJitterSeconds) /
                                   to_seconds(point.reference, measurement.unit, measurement.bytes));

  const double variance = variance_after(own.size());
  const double lasting = variance_after(own.size() + most_processes - std::min(most_processes, loss.processes));
  const double learned = drift * drift - std::pow(kDriftPerSpread * now, 2);
  // What the witness adds to the noise is its own jitter at this size, which no other size has.
  const double shared = (coupling.shared_noise * (variance - learned) + kSharedOfLearnedDrift * learned) *
                        (stored.spread < now ? std::pow(stored.spread / now, 2) : 1);
  loss.shared_error = std::sqrt(shared + jitter * jitter);
  loss.separate_error = std::sqrt(variance - shared);
  loss.lasting_share = std::hypot(std::sqrt(lasting), jitter) / loss.error();
}

void estimate(Point& point, double borrowed, const Circumstances& circumstances) {
  const Coupling coupling = coupling_at(point, circumstances);
  const std::vector<Reading> all = readings_of(point, borrowed);
  std::vector<Reading> readings = coupling.loosest < kFirmCoupling ? calm_ones(all) : all;
  const auto figure = [&](const std::vector<Reading>& of, double of_raw, double of_witness) {
    return stats::median(mix_of(coupling.has_slow_modes ? faster_half(of, &Reading::raw) : of, of_raw, of_witness));
  };
  stats::Loss& loss = point.loss;
  loss = {.raw = figure(readings, 1, 0), .witness = figure(readings, 0, 1), .processes = all.size()};

  const baseline::StoredRate& stored = *point.stored;
  point.spread = stored.spread;
  if (stored_ratio(point) && point.measurement->host_bound) {
    point.spread = std::lerp(stored.spread, stored.ratio_spread, coupling.likely);
  } else if (stored_ratio(point)) {
    discount_jitter(readings, stored);
  }

  const double felt = figure(readings, 0, 1);
  const double tightest = coupling.tightest - coupling.slack * calmness_of(all);
  loss.own = figure(readings, 1, -coupling.likely);
  loss.own_if_loose = loss.own + (coupling.likely - coupling.loosest) * felt;
  loss.own_if_tight = loss.own + (coupling.likely - tightest) * felt;
  add_errors(point, mix_of(readings, 1, -coupling.likely), coupling, circumstances.most_processes);
}

/// The median loss of the witnesses from `least` to `most` bytes, if there are any.
std::optional<double> witness_of(const std::vector<Point>& points, std::uint64_t least, std::uint64_t most) {
  std::vector<double> losses;
  for (const Point& point : points) {
    const std::uint64_t bytes = point.measurement->bytes;
    if (!point.overhead && bytes >= least && bytes <= most && stored_ratio(point))
      losses.push_back(stats::median(mix_of(calm_ones(readings_of(point, 0)), 0, 1)));
  }
  return losses.empty() ? std::nullopt : std::optional(stats::median(losses));
}

/// A neighbour on a shared cache slows only some sizes, so host work borrows from the sizes next to its own.
double borrowed_by(const Point& point, const Compared& compared) {
  const std::uint64_t bytes = point.measurement->bytes;
  const double of_all = compared.witness.value_or(0);
  if (point.overhead || !point.measurement->host_bound || stored_ratio(point)) return of_all;
  return witness_of(compared.points, bytes / 2, bytes * 2).value_or(of_all);
}

}  // namespace

Coupling coupling_of(const Measurement& measurement, const model::DeviceInfo& device) {
  const Operation operation = measurement.curve.operation;
  if (!measurement.host_bound) return is_transfer(operation) ? Coupling{0, 1.0 / 3, 1, 0.35} : Coupling{};
  if (device.type != model::DeviceType::cpu) {
    Coupling staged{.loosest = 0.2, .likely = 0.6, .tightest = 1.1, .shared_noise = 0.35, .has_slow_modes = true};
    if (operation != Operation::read || device.unified_memory) return staged;
    // The sizes of a read over a link have little noise in common. It also waits for the card between the pieces that
    // it copies, unless page faults take its time as they take the witness's.
    staged.shared_noise = 0.15;
    if (measurement.curve.memory != model::HostSide::untouched) {
      staged.likely = 0.5;
      staged.slack = 0.3;
    }
    return staged;
  }
  // A CPU driver makes the very copy that the witness makes. Its kernels and fills also compute, and so suffer more
  // from a neighbour on their core.
  const bool is_copy = is_transfer(operation) || operation == Operation::copy;
  return is_copy ? Coupling{0.9, 1, 1.1, 0.1} : Coupling{0.7, 1, 2};
}

bool are_of_release_1_0(const StoredRates& stored, const Measurements& measurements) {
  return std::ranges::any_of(measurements, [&](const auto& entry) {
    const baseline::StoredRate* rate = baseline::find_in(stored, entry.first);
    const Measurement& measurement = entry.second;
    if (rate == nullptr || rate->unit != measurement.unit || !measurement.samples.front().host_ratio) return false;
    const Operation operation = measurement.curve.operation;
    const bool is_mimicked_today = measurement.unit == model::Unit::gigabytes_per_second &&
                                   operation >= Operation::kernel_read && operation <= Operation::kernel_access;
    return !rate->host_copy || (is_mimicked_today && !rate->host_mimics);
  });
}

std::optional<double> witness_in(const baseline::StoredRate& stored, const Measurement& measurement) {
  const bool is_alike = stored.unit == measurement.unit && stored.host_mimics == measurement.host_mimics;
  return is_alike ? stored.host_copy : std::nullopt;
}

double loss_between(double reference, double value, model::Unit unit) {
  return std::log(unit == model::Unit::microseconds ? value / reference : reference / value);
}

Compared set_against(const Measurements& measurements, const StoredRates& stored, const Circumstances& circumstances) {
  Compared compared;
  for (const auto& [id, measurement] : measurements) {
    const baseline::StoredRate* rate = baseline::find_in(stored, id);
    if (rate == nullptr) continue;
    const double reference = convert(rate->value, rate->unit, measurement.unit, measurement.bytes);
    compared.points.push_back({&id, &measurement, rate, reference, is_overhead(measurement, reference)});
  }
  compared.witness = witness_of(compared.points, 0, std::numeric_limits<std::uint64_t>::max());
  for (Point& point : compared.points) estimate(point, borrowed_by(point, compared), circumstances);
  return compared;
}

}  // namespace clgate::judge
