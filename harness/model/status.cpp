#include "model/status.hpp"

#include <algorithm>

namespace clgate::model {

bool is_worse(Verdict candidate, Verdict reference) {
  constexpr std::array kOrder{Verdict::skip,         Verdict::pass, Verdict::known,
                              Verdict::inconclusive, Verdict::fail, Verdict::error};
  return std::ranges::find(kOrder, candidate) > std::ranges::find(kOrder, reference);
}

void add_curve(std::vector<CurveResult>& curves, CurveResult part) {
  const auto known = std::ranges::find(curves, part.name, &CurveResult::name);
  if (known == curves.end()) {
    curves.push_back(std::move(part));
  } else if (is_worse(part.verdict, known->verdict)) {
    *known = std::move(part);
  }
}

Tally::Tally(const Results& results) {
  for (const HostRun& run : results.runs) add(run);
}

void Tally::add(const HostRun& run) {
  for (const Problem& problem : run.problems) add(problem.verdict);
  for (const DeviceResult& device : run.devices) add(device, run.options.judging.strict);
}

void Tally::add(const DeviceResult& device, bool strict) {
  for (const Problem& problem : device.problems) add(problem.verdict);
  for (const CheckResult& check : device.checks) add(check.judgement.verdict);
  checks_ += device.checks.size();
  judged_ += std::ranges::count_if(device.checks, was_judged);
  for (const Unlisted::Group& group : device.unlisted_groups()) {
    counts_.at(static_cast<std::size_t>(group.verdict)) += group.count;
    checks_ += group.count;
  }
  if (device.unlisted) judged_ += device.unlisted->judged;
  std::ranges::move(device.unlisted ? device.unlisted->doubts : doubts_about(device, strict),
                    std::back_inserter(doubts_));
}

ExitStatus Tally::status() const {
  if (count(Verdict::fail) + count(Verdict::error) > 0) return ExitStatus::failed;
  if (!doubts_.empty()) return ExitStatus::could_not_run;
  return judged_ > 0 ? ExitStatus::passed : ExitStatus::nothing_judged;
}

}  // namespace clgate::model
