#pragma once

// How much slower a rate is than its reference, and how much of that is the host's. docs/statistics.md has the method.

#include <optional>
#include <vector>

#include "baseline/baseline.hpp"
#include "model/observation.hpp"
#include "stats/loss.hpp"

namespace clgate::judge {

/// A host whose own copy has moved further than this, as a loss, is in another state.
inline constexpr double kCalmCopy = 0.2;

struct Conditions {
  bool host_may_explain = true;
  std::optional<double> copy_of_run;  ///< the loss of the host's copy over all rates: how disturbed the host is
  double borrowed_copy = 0;           ///< that beside similar rates, for a rate that has no copy of its own
  double worst_imitation = 0;         ///< the largest change of any of the host's imitations of a kernel
  std::size_t most_processes = 1;     ///< that the run may use
};

/// The one estimate behind every verdict on a rate. If the measurement has pairs, each sample is set against its own
/// pair, the host explains nothing, and `reference.spread` is that between pairs.
stats::Loss estimate_loss(const model::Measurement& measurement, const baseline::StoredRate& reference,
                          const Conditions& conditions = {});

/// What the witnesses leave unexplained in each process.
std::vector<double> own_losses(const model::Measurement& measurement, const baseline::StoredRate& reference);

/// The loss of the host's copy in each process; empty unless both sides timed that copy.
std::vector<double> copy_losses(const model::Measurement& measurement, const baseline::StoredRate& reference);

/// Whether the measurement has a witness that the reference lacks, or holds in a worse kind.
bool lacks_witness(const baseline::StoredRate& reference, const model::Measurement& measurement);

/// The standard deviation, between the reference's processes, of what its witnesses leave unexplained.
double spread_of(const baseline::StoredRate& reference, const model::Measurement& measurement);

/// The medians of a measurement and of its witnesses, as a reference that does not know its noise yet.
baseline::StoredRate medians_of(const model::Measurement& measurement);

bool has_pairs(const model::Measurement& measurement);

/// How much slower `value` is than `reference`, as a loss.
double loss_between(double reference, double value, model::Unit unit);

}  // namespace clgate::judge
