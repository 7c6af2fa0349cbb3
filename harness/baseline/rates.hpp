#pragma once

// Between measurements, stored rates and the stop rule.

#include <map>
#include <string>

#include "baseline/baseline.hpp"
#include "model/observation.hpp"
#include "model/results.hpp"
#include "stats/stop_rule.hpp"

namespace clgate::baseline {

using Measurements = std::map<std::string, model::Measurement>;

/// Fewer processes than this say little about a spread.
inline constexpr std::size_t kFewestForSpread = 5;

/// Each measurement as it would be stored, with spreads pooled within a size.
std::map<std::string, StoredRate> summarise(const Measurements& measurements);

stats::Evidence evidence_of(const model::Measurement& measurement, const StoredRate& stored);

/// How much slower `value` is than `reference`, as a loss.
double loss_between(double reference, double value, model::Unit unit);

/// What the stored rate has lost since its best.
double loss_since_best(const StoredRate& stored);

/// In percent: the rate's own, else its host class's, else the file's, else the default.
double tolerance_of(const StoredRate& stored, const HostClass& host, const Baseline& baseline);

/// "confirmed in 3 fresh processes", for a failure that `processes` saw in all.
std::string confirmed_by(std::size_t processes);

struct Ruling {
  model::Judgement judgement;
  bool wants_more = false;  ///< another process could change it
};

Ruling judge_rate(const model::Measurement& measurement, const StoredRate& stored, double tolerance_percent,
                  const stats::Policy& policy);

/// "46.2 GB/s (46.9 GB/s by events)"
std::string describe(const model::Measurement& measurement);

}  // namespace clgate::baseline
