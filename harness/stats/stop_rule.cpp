#include "stats/stop_rule.hpp"

#include <algorithm>
#include <cmath>

#include "stats/estimates.hpp"

namespace clgate::stats {
namespace {

/// A rate that could hide this much of a slowdown is inconclusive.
constexpr double kBlindShare = 0.25;

/// Sampling may stop once a slowdown of this many tolerances is ruled out.
constexpr double kAim = 1.5;

/// One-sided 95%.
constexpr double kConfidence = 1.645;

/// What all processes of one run share, and more of them cannot average away, as a part of the spread.
constexpr double kDriftPerSpread = 0.3;

/// When the host's copy has itself moved, this part of the move may leak into the ratio.
constexpr double kHostLeak = 0.3;

/// Processes before a run's own spread is believed.
constexpr std::size_t kFewestForSpread = 3;

double standard_error(const Figure& figure, std::size_t processes) {
  const double own = figure.losses.size() >= kFewestForSpread ? robust_spread(figure.losses) : 0;
  const double now = std::max(figure.spread, own);
  const double drift = kDriftPerSpread * now;
  return std::sqrt(now * now / static_cast<double>(processes) +
                   figure.spread * figure.spread / static_cast<double>(figure.baseline_processes) + drift * drift);
}

/// That of the steadier figure. Since both must show a slowdown, the other cannot add false alarms.
double standard_error(const Evidence& evidence, std::size_t processes) {
  const double raw = standard_error(evidence.raw, processes);
  return evidence.ratio ? std::min(raw, standard_error(*evidence.ratio, processes)) : raw;
}

}  // namespace

double loss_of(double share_of_rate) { return -std::log1p(-share_of_rate); }

double share_of(double loss) { return -std::expm1(-loss); }

Assessment assess(const Evidence& evidence, double tolerance, const Policy& policy) {
  const std::size_t processes = evidence.raw.losses.size();
  const bool is_last = processes >= policy.most;
  const double error = standard_error(evidence, processes);

  Assessment result{.loss = robust_mean(evidence.raw.losses)};
  const double ratio_loss = evidence.ratio ? robust_mean(evidence.ratio->losses) : result.loss;
  result.own_loss = std::min(result.loss, ratio_loss);
  result.host_loss = result.loss - ratio_loss;

  const double leak =
      evidence.jitter + kHostLeak * std::max(0.0, result.host_loss - standard_error(evidence.raw, processes));
  result.noise = policy.critical_value * error + leak;
  const double threshold = std::max(tolerance + leak, result.noise);
  const double final_threshold =
      std::max(tolerance, policy.critical_value * standard_error(evidence, std::max(processes, policy.most))) + leak;
  const double worst_case = result.own_loss + kConfidence * error;
  result.detectable = std::max(final_threshold, worst_case);
  const double blind_loss = std::max(loss_of(kBlindShare), kAim * tolerance);
  const bool is_blind = result.detectable > blind_loss;
  const bool may_clear_up = processes < kFewestForSpread && tolerance + evidence.jitter < blind_loss;

  if (result.own_loss > threshold) {
    const bool is_clear = is_last || result.own_loss - kConfidence * error > threshold;
    result.detectable = threshold;
    result.answer = processes >= policy.fewest_to_fail && is_clear ? Answer::slower : Answer::undecided;
  } else if (!is_last && (worst_case > std::max(final_threshold, kAim * tolerance) ||
                          result.own_loss > final_threshold - error / 2 || (is_blind && may_clear_up))) {
    result.answer = Answer::undecided;
  } else if (-std::max(result.loss, ratio_loss) > threshold) {
    result.answer = Answer::faster;
  } else {
    result.answer = is_blind ? Answer::too_noisy : Answer::holds;
  }
  return result;
}

}  // namespace clgate::stats
