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
  double raw = 0;      ///< as measured
  double witness = 0;  ///< that of the host's own copy
  double own = 0;      ///< what the witness most likely leaves unexplained

  /// What `own` would be if the rate followed the witness as little, or as much, as it can.
  double own_if_loose = 0;
  double own_if_tight = 0;

  double shared_error = 0;    ///< the part of the standard error that neighbouring rates have in common
  double separate_error = 0;  ///< the part that averages away over several rates
  double lasting_share = 1;   ///< of the error, what would be left after all the processes that a run may use
  std::size_t processes = 0;  ///< of several rates, the fewest

  double least() const { return std::min(own_if_loose, own_if_tight); }
  double most() const { return std::max(own_if_loose, own_if_tight); }

  /// `own`, less what it takes a host that has become faster to be hiding.
  double shown() const { return std::min(own, own_if_loose); }

  double error() const { return std::hypot(shared_error, separate_error); }
  double lasting_error() const { return lasting_share * error(); }
};

/// The common loss of one or more rates, in which the steadier ones weigh more.
Loss pooled(const std::vector<const Loss*>& losses);

}  // namespace clgate::stats
