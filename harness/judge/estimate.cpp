#include "judge/estimate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "model/measurement.hpp"
#include "model/text.hpp"
#include "stats/estimates.hpp"

namespace clgate::judge {
namespace {

using baseline::StoredRate;
using model::Measurement;
using model::Sample;

/// A command that takes over three times as long as its witnesses spends most of its time on something else.
constexpr double kLeastShareOfTime = 1.0 / 3;

/// The kernel runs through the driver, so its change is the host's only up to this share of that of the host's copy.
constexpr double kKernelPerCopy = 0.5;

/// A ratio is not constant on a disturbed host. It is trusted to within a share of the change of its witnesses, or of
/// the whole host's. That share is less where the driver does the very work that the witness does.
constexpr double kMarginPerWitness = 0.25;
constexpr double kMarginPerWitnessOnCpu = 0.1;
constexpr double kMarginPerHost = 0.1;

/// A neighbour on the same core slows the host's work by about this much in a whole run, and a copy does not show it.
constexpr double kMarginWithoutWitness = 0.07;

/// The host's imitation of a kernel comes from another compiler. A neighbour on the same core can halve the speed of a
/// kernel and spare its imitation, but it then shows in the imitation of another.
constexpr double kDoubtPerImitation = 0.5;

/// What all processes of one run share, and more of them cannot average away, as a part of the spread.
constexpr double kDriftPerSpread = 0.3;

/// The part of a rate's variance that the rest of its curve has too. A witness takes most of that out.
constexpr double kSharedIfWitnessed = 0.15;
constexpr double kSharedOtherwise = 0.5;

/// The standard deviation of what the scheduler adds to a command for a whole run, which no spread shows. It is larger
/// where the driver hands the command to a thread that may be asleep.
constexpr double kJitterSeconds = 2e-6;
constexpr double kHandOffJitterSeconds = 12e-6;

/// This many processes give a spread of their own.
constexpr std::size_t kFewestToStandAlone = 3;

/// Where a sample and a stored rate each hold one witness.
struct Witness {
  std::optional<double> Sample::*ratio;
  std::optional<double> StoredRate::*figure;

  bool is_in(const Measurement& measurement) const {
    return std::ranges::all_of(measurement.samples, [&](const Sample& sample) { return (sample.*ratio).has_value(); });
  }

  /// Its time in the reference as a multiple of the rate's, if both sides timed the same thing.
  std::optional<double> time_in(const StoredRate& reference, const Measurement& measurement) const {
    const bool is_alike = reference.unit == measurement.unit && reference.host_mimics == measurement.host_mimics;
    if (!is_alike || !(reference.*figure) || !is_in(measurement)) return std::nullopt;
    return std::exp(loss_between(reference.value, (reference.*figure).value_or(0), reference.unit));
  }

  /// Given the rate's own loss in that process, and what time_in() gave.
  double loss_in(const Sample& sample, double raw, double time) const {
    return raw + std::log((sample.*ratio).value_or(time) / time);
  }
};
constexpr Witness kCopy{&Sample::host_ratio, &StoredRate::host_copy};
constexpr Witness kKernel{&Sample::link_ratio, &StoredRate::link_kernel};
constexpr Witness kStores{&Sample::store_ratio, &StoredRate::host_stores};
constexpr std::array kWitnesses{kCopy, kKernel, kStores};

/// The losses of one process.
struct Reading {
  double raw = 0;
  double copy = 0;
  double kernel = 0;
  double explained = 0;  ///< by the witnesses
  double doubtful = 0;   ///< what the host may explain, though no witness shows that it does

  double own() const { return raw - explained; }
};

/// The witnesses that a measurement and its reference have in common.
class Witnesses {
 public:
  Witnesses(const Measurement& measurement, const StoredRate& reference)
      : measurement_(measurement),
        value_(convert(reference.value, reference.unit, measurement.unit, measurement.bytes)),
        copy_(kCopy.time_in(reference, measurement)),
        kernel_(kKernel.time_in(reference, measurement)),
        stores_(kStores.time_in(reference, measurement)) {}

  bool has_copy() const { return copy_.has_value(); }

  bool share_bottleneck() const {
    if (!copy_ || has_pairs(measurement_)) return false;
    if (measurement_.link_bound) return kernel_ && (stores_ || !measurement_.host_bound);
    // A kernel computes too, so a plain pass over memory is no witness for it.
    const model::Operation operation = measurement_.curve.operation;
    const bool is_kernel = operation >= model::Operation::kernel_read && operation <= model::Operation::kernel_access;
    return measurement_.host_bound && (measurement_.host_mimics || !is_kernel);
  }

  /// A copy that takes a small part of the time adds as little of its noise.
  double spread_in(const StoredRate& reference) const {
    if (!share_bottleneck()) return reference.spread;
    const double weight = measurement_.link_bound ? 1 : std::min(1.0, copy_.value_or(0) / kLeastShareOfTime);
    return std::lerp(reference.spread, reference.ratio_spread, weight);
  }

  std::vector<Reading> readings(const Conditions& conditions) const {
    std::vector<Reading> all;
    for (std::size_t process = 0; process < measurement_.samples.size(); ++process) {
      const Sample& sample = measurement_.samples[process];
      if (has_pairs(measurement_)) {
        all.push_back({loss_between(measurement_.against[process].value, sample.value, measurement_.unit)});
        continue;
      }
      Reading& reading = all.emplace_back(Reading{loss_between(value_, sample.value, measurement_.unit)});
      reading.copy = copy_ ? kCopy.loss_in(sample, reading.raw, *copy_) : conditions.borrowed_copy;
      if (kernel_) reading.kernel = kKernel.loss_in(sample, reading.raw, *kernel_);
      if (conditions.host_may_explain) explain(sample, reading);
    }
    return all;
  }

 private:
  struct Step {
    double time;
    double loss;
  };

  /// The loss of a command that takes these steps one after the other.
  static double loss_through(std::initializer_list<Step> steps) {
    double time = 0;
    double added = 0;
    for (const Step& step : steps) {
      time += step.time;
      added += step.time * std::expm1(step.loss);
    }
    return std::log1p(added / std::max(time, kLeastShareOfTime));
  }

  void explain(const Sample& sample, Reading& reading) const {
    const double as_copy = loss_through({{copy_.value_or(1), reading.copy}});
    if (!share_bottleneck()) {
      if (measurement_.host_bound || measurement_.link_bound) reading.doubtful = as_copy;
    } else if (measurement_.link_bound) {
      const double limit = kKernelPerCopy * reading.copy;
      const Step over_link{kernel_.value_or(0), std::clamp(reading.kernel, std::min(limit, 0.0), std::max(limit, 0.0))};
      const Step on_host = stores_ ? Step{*stores_, kStores.loss_in(sample, reading.raw, *stores_)} : Step{};
      reading.explained = loss_through({over_link, on_host});
      // These witnesses work on other memory than the transfer, and a busy host may treat that otherwise. A staged read
      // has been seen to fall as far as the copy, and an upload to lose its place in the caches before the kernel does.
      const double at_most = stores_ ? as_copy : moves_to_host(measurement_.curve.operation) ? 0 : limit;
      reading.doubtful = at_most - std::max(reading.explained, 0.0);
    } else {
      reading.explained = as_copy;
    }
  }

  const Measurement& measurement_;
  double value_;
  std::optional<double> copy_;
  std::optional<double> kernel_;
  std::optional<double> stores_;
};

std::vector<double> figures_of(const std::vector<Reading>& readings, auto figure) {
  std::vector<double> figures(readings.size());
  std::ranges::transform(readings, figures.begin(), [&](const Reading& one) { return std::invoke(figure, one); });
  return figures;
}

double jitter_of(const Measurement& measurement, const StoredRate& reference) {
  if (measurement.curve.aspect != model::Aspect::median) return 0;
  const bool hands_off = !measurement.blocking && measurement.host_bound;
  return std::log1p((hands_off ? kHandOffJitterSeconds : kJitterSeconds) /
                    to_seconds(reference.value, reference.unit, measurement.bytes));
}

/// Pairs have no noise of a baseline, and nothing has drifted between their two sides.
void add_errors(stats::Loss& loss, const std::vector<double>& own, const Measurement& measurement,
                const StoredRate& reference, const Witnesses& witnesses, std::size_t most_processes) {
  const bool is_paired = has_pairs(measurement);
  const double before = witnesses.spread_in(reference);
  const double now = std::max(before, own.size() >= kFewestToStandAlone ? stats::robust_spread(own) : 0);
  const double usual_drift = is_paired ? 0 : kDriftPerSpread * now;
  const double drift = std::max(usual_drift, reference.drift);
  const double of_reference = is_paired ? 0 : before * before / static_cast<double>(reference.processes);
  const double jitter = is_paired ? 0 : jitter_of(measurement, reference);
  const auto variance_after = [&](std::size_t processes) {
    return now * now / static_cast<double>(processes) + of_reference + drift * drift;
  };

  const double variance = variance_after(own.size());
  const double learned = drift * drift - usual_drift * usual_drift;
  const double share = witnesses.share_bottleneck() ? kSharedIfWitnessed : kSharedOtherwise;
  const double shared = share * (variance - learned) + kSharedOtherwise * learned;
  loss.shared_error = std::sqrt(shared + jitter * jitter);
  loss.separate_error = std::sqrt(variance - shared);
  const double lasting = std::hypot(std::sqrt(variance_after(std::max(most_processes, own.size()))), jitter);
  loss.lasting_share = loss.error() > 0 ? lasting / loss.error() : 1;
}

}  // namespace

stats::Loss estimate_loss(const Measurement& measurement, const StoredRate& reference, const Conditions& conditions) {
  const Witnesses witnesses(measurement, reference);
  const std::vector<Reading> readings = witnesses.readings(conditions);
  const auto median_of = [&](auto figure) { return stats::median(figures_of(readings, figure)); };
  stats::Loss loss{.raw = median_of(&Reading::raw),
                   .copy = median_of(&Reading::copy),
                   .kernel = median_of(&Reading::kernel),
                   .own = median_of(&Reading::own),
                   .doubtful = std::max(0.0, median_of(&Reading::doubtful)),
                   .processes = readings.size()};
  if (witnesses.share_bottleneck()) {
    const double share = measurement.on_cpu ? kMarginPerWitnessOnCpu : kMarginPerWitness;
    loss.margin = std::max(share * std::abs(median_of(&Reading::explained)),
                           kMarginPerHost * std::abs(conditions.copy_of_run.value_or(loss.copy)));
    // A CPU driver fills, and moves rows, by loops of its own, which a neighbour slows as it does a kernel.
    const bool is_own_loop = measurement.curve.operation == model::Operation::fill || !measurement.curve.object.empty();
    if (measurement.host_mimics || (measurement.on_cpu && is_own_loop))
      loss.doubtful = kDoubtPerImitation * conditions.worst_imitation;
  } else if (measurement.host_bound && !has_pairs(measurement)) {
    loss.margin = kMarginWithoutWitness;
  }
  add_errors(loss, figures_of(readings, &Reading::own), measurement, reference, witnesses, conditions.most_processes);
  return loss;
}

std::vector<double> own_losses(const Measurement& measurement, const StoredRate& reference) {
  return figures_of(Witnesses(measurement, reference).readings({}), &Reading::own);
}

std::vector<double> copy_losses(const Measurement& measurement, const StoredRate& reference) {
  const Witnesses witnesses(measurement, reference);
  return witnesses.has_copy() ? figures_of(witnesses.readings({}), &Reading::copy) : std::vector<double>();
}

bool lacks_witness(const StoredRate& reference, const Measurement& measurement) {
  if (reference.unit != measurement.unit || (reference.host_mimics && !measurement.host_mimics)) return false;
  return std::ranges::any_of(kWitnesses, [&](const Witness& witness) {
    return witness.is_in(measurement) && !witness.time_in(reference, measurement);
  });
}

double spread_of(const StoredRate& reference, const Measurement& measurement) {
  return Witnesses(measurement, reference).spread_in(reference);
}

StoredRate medians_of(const Measurement& measurement) {
  const auto centre_of = [&](auto figure) {
    std::vector<double> logarithms;
    for (const Sample& sample : measurement.samples)
      logarithms.push_back(std::log(std::optional<double>(sample.*figure).value_or(1)));
    return std::exp(stats::median(std::move(logarithms)));
  };
  const double value = centre_of(&Sample::value);
  StoredRate medians{
      .value = model::round_to_digits(value, 4), .unit = measurement.unit, .processes = measurement.samples.size()};
  for (const Witness& witness : kWitnesses) {
    if (!witness.is_in(measurement)) continue;
    const double ratio = centre_of(witness.ratio);
    medians.*witness.figure =
        model::round_to_digits(measurement.unit == model::Unit::microseconds ? value * ratio : value / ratio, 4);
  }
  medians.host_mimics = medians.host_copy && measurement.host_mimics;
  return medians;
}

bool has_pairs(const Measurement& measurement) { return measurement.against.size() == measurement.samples.size(); }

double loss_between(double reference, double value, model::Unit unit) {
  return std::log(unit == model::Unit::microseconds ? value / reference : reference / value);
}

}  // namespace clgate::judge
