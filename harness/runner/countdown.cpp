#include "runner/countdown.hpp"

#include <fmt/format.h>

#include <cmath>

#include "runner/deal.hpp"

namespace clgate::runner {

Countdown::Countdown(const std::vector<model::CheckInfo>& checks) : checks_(checks.size()) {
  for (const model::CheckInfo& check : checks) whole_cost_ += costs_left_[check.id] = cost_of(check);
}

void Countdown::count(const std::string& id) {
  if (const auto left = costs_left_.extract(id)) cost_so_far_ += left.mapped();
}

std::string Countdown::text(std::size_t failed) const {
  std::string line = fmt::format("{} of {} checks", checks_ - costs_left_.size(), checks_);
  if (failed > 0) line += fmt::format(", {} failed", failed);
  // The first few say little, since the probes come before them.
  if (costs_left_.empty() || 20 * cost_so_far_ < whole_cost_) return line;
  const double seconds =
      stopwatch_.seconds() * static_cast<double>(whole_cost_ - cost_so_far_) / static_cast<double>(cost_so_far_);
  return seconds < 90 ? fmt::format("{}, about {} s left", line, std::ceil(seconds))
                      : fmt::format("{}, about {} minutes left", line, std::round(seconds / 60));
}

}  // namespace clgate::runner
