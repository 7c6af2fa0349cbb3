#include "runner/countdown.hpp"

#include <fmt/format.h>

#include <cmath>

#include "model/text.hpp"
#include "report/causes.hpp"
#include "runner/deal.hpp"

namespace clgate::runner {

Countdown::Countdown(const std::vector<model::CheckInfo>& checks) : checks_(checks.size()) {
  for (const model::CheckInfo& check : checks) whole_cost_ += costs_left_[check.id] = cost_of(check);
}

void Countdown::count(const std::string& id) {
  if (const auto left = costs_left_.extract(id)) cost_so_far_ += left.mapped();
}

void Countdown::announce(model::CheckResult check, const model::DeviceInfo& device, Progress& progress) {
  constexpr std::size_t kMostLines = 20;
  constexpr std::size_t kMostOfOneCheck = 2;
  const std::string& id = check.info.id;
  if (!red_.insert(id).second || ++red_by_family_[std::string(model::family_of(id))] > kMostOfOneCheck ||
      ++lines_ > kMostLines)
    return;
  report::put_into_words(check, {}, device);
  progress.say(fmt::format("  {} {}: {}", model::upper_case(name_of(check.judgement.verdict)), id,
                           model::gist_of(check.judgement.message)));
}

std::string Countdown::text() const {
  std::string line = fmt::format("{} of {} checks", checks_ - costs_left_.size(), checks_);
  if (!red_.empty()) line += fmt::format(", {} failed", red_.size());
  // The first few say little, since the probes come before them.
  if (costs_left_.empty() || 20 * cost_so_far_ < whole_cost_) return line;
  const double seconds =
      stopwatch_.seconds() * static_cast<double>(whole_cost_ - cost_so_far_) / static_cast<double>(cost_so_far_);
  return seconds < 90 ? fmt::format("{}, about {} s left", line, std::ceil(seconds))
                      : fmt::format("{}, about {} minutes left", line, std::round(seconds / 60));
}

}  // namespace clgate::runner
