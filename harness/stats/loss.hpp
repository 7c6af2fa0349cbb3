#pragma once

// A loss is the logarithm of a time over the baseline's time: positive is slower, and 0.105 is 10% of the rate.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace clgate::stats {

/// In standard errors: one-sided 95%.
inline constexpr double kConfidence = 1.645;

double loss_of(double share_of_rate);
double share_of(double loss);

/// What one rate has lost, or several have together, and how well that is known.
struct Loss {
  double raw = 0;       ///< on the clock
  double copy = 0;      ///< that of the host's own copy
  double kernel = 0;    ///< that of the kernel which uses host memory directly
  double own = 0;       ///< what the witnesses leave unexplained
  double margin = 0;    ///< how far `own` may be off either way, since the host is disturbed
  double doubtful = 0;  ///< what the host may explain too, though no witness shows that it does

  double shared_error = 0;    ///< the part of the standard error that neighbouring rates have in common
  double separate_error = 0;  ///< the part that averages away over several rates
  double lasting_share = 1;   ///< of the error, what would be left after all the processes that a run may use
  std::size_t processes = 0;  ///< of several rates, the fewest

  double unexcused() const { return own - doubtful; }
  double least() const { return unexcused() - margin; }

  /// A slower host hides nothing that the clock does not show.
  double most() const { return std::min(own + margin, std::max(own, raw)); }

  double error() const { return std::hypot(shared_error, separate_error); }
  double lasting_error() const { return lasting_share * error(); }
};

/// The common loss of one or more rates, in which the steadier and less disturbed ones weigh more.
Loss pooled(const std::vector<const Loss*>& losses);

}  // namespace clgate::stats
