#include "judge/status.hpp"

#include <algorithm>

#include "judge/doubts.hpp"

namespace clgate::judge {

using model::Verdict;

bool is_worse(Verdict candidate, Verdict reference) {
  constexpr std::array kOrder{Verdict::skip,         Verdict::pass, Verdict::known,
                              Verdict::inconclusive, Verdict::fail, Verdict::error};
  return std::ranges::find(kOrder, candidate) > std::ranges::find(kOrder, reference);
}

void add_curve(std::vector<model::CurveResult>& curves, model::CurveResult part) {
  const auto known = std::ranges::find(curves, part.name, &model::CurveResult::name);
  if (known == curves.end()) {
    curves.push_back(std::move(part));
  } else if (is_worse(part.verdict, known->verdict)) {
    *known = std::move(part);
  }
}

Tally::Tally(const model::Results& results) : has_outlier_(!results.outliers.empty()) {
  for (const model::HostRun& run : results.runs) {
    add(run.problems);
    for (const model::DeviceResult& device : run.devices) add(device, run.options.judging.strict);
  }
}

void Tally::add(const std::vector<model::Problem>& problems) {
  for (const model::Problem& problem : problems) {
    if (problem.id == model::kUnreadable) {
      doubts_.push_back({model::Cause::unreadable});
    } else {
      add(problem.verdict);
    }
  }
}

void Tally::add(const model::DeviceResult& device, bool strict) {
  add(device.problems);
  for (const model::CheckResult& check : device.checks) add(check.judgement.verdict);
  checks_ += device.checks.size();
  judged_ += std::ranges::count_if(device.checks, was_judged);
  for (const model::Unlisted::Group& group : device.unlisted_groups()) {
    add(group.verdict, group.count);
    checks_ += group.count;
  }
  if (device.unlisted) judged_ += device.unlisted->judged;
  std::ranges::move(device.unlisted ? device.unlisted->doubts : doubts_about(device, strict),
                    std::back_inserter(doubts_));
}

void Tally::add(const Tally& part) {
  std::ranges::transform(counts_, part.counts_, counts_.begin(), std::plus());
  checks_ += part.checks_;
  judged_ += part.judged_;
  doubts_.insert(doubts_.end(), part.doubts_.begin(), part.doubts_.end());
  has_outlier_ = has_outlier_ || part.has_outlier_;
}

model::ExitStatus Tally::status() const {
  if (red() > 0 || has_outlier_) return model::ExitStatus::failed;
  if (!doubts_.empty()) return model::ExitStatus::could_not_run;
  return judged_ > 0 ? model::ExitStatus::passed : model::ExitStatus::nothing_judged;
}

model::ExitStatus status_of(model::Health health) {
  if (health == model::Health::sick) return model::ExitStatus::failed;
  return health == model::Health::cannot_tell ? model::ExitStatus::could_not_run : model::ExitStatus::passed;
}

}  // namespace clgate::judge
