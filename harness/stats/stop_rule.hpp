#pragma once

// Decides whether a rate has slowed, or that more processes are needed. docs/statistics.md gives the reasoning.
// A "loss" is the logarithm of a time over the baseline's time: positive is slower, and 0.105 is 10% of the rate.

#include <cstddef>
#include <optional>
#include <vector>

namespace clgate::stats {

double loss_of(double share_of_rate);
double share_of(double loss);

/// One way of looking at a rate: as it is, or as a ratio to the host's copy.
struct Figure {
  std::vector<double> losses;  ///< one a process
  double spread = 0;           ///< between the baseline's processes
  std::size_t baseline_processes = 1;
};

struct Evidence {
  Figure raw;
  std::optional<Figure> ratio;  ///< only where the host is the bottleneck
  double jitter = 0;            ///< a loss that the scheduler can add to every process of a run
};

struct Policy {
  double critical_value = 4;
  std::size_t fewest_to_fail = 4;
  std::size_t most = 9;
};

enum class Answer { holds, faster, slower, too_noisy, undecided };

struct Assessment {
  Answer answer = Answer::undecided;
  double loss = 0;        ///< of the raw figure
  double own_loss = 0;    ///< the part of it that the host's copy does not share
  double noise = 0;       ///< a loss this large is beyond the noise of the processes so far
  double detectable = 0;  ///< the smallest loss that could not have passed
  double host_loss = 0;
};

/// `tolerance` is a loss.
Assessment assess(const Evidence& evidence, double tolerance, const Policy& policy);

}  // namespace clgate::stats
