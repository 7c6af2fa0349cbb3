#include "stats/loss.hpp"

namespace clgate::stats {

double loss_of(double share_of_rate) { return -std::log1p(-share_of_rate); }

double share_of(double loss) { return -std::expm1(-loss); }

Loss pooled(const std::vector<const Loss*>& losses) {
  // The floor keeps one very steady rate from standing for all.
  const auto weight_of = [](const Loss* loss) {
    return 1 / (loss->error() * loss->error() + loss->margin * loss->margin + 1e-4);
  };
  double total = 0;
  for (const Loss* loss : losses) total += weight_of(loss);

  Loss sum{.lasting_share = 0, .processes = losses.front()->processes};
  for (const Loss* loss : losses) {
    const double weight = weight_of(loss) / total;
    for (const auto figure : {&Loss::raw, &Loss::copy, &Loss::kernel, &Loss::own, &Loss::margin, &Loss::doubtful,
                              &Loss::shared_error, &Loss::lasting_share}) {
      sum.*figure += weight * loss->*figure;
    }
    sum.separate_error = std::hypot(sum.separate_error, weight * loss->separate_error);
    sum.processes = std::min(sum.processes, loss->processes);
  }
  return sum;
}

}  // namespace clgate::stats
