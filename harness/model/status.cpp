#include "model/status.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "model/measurement.hpp"
#include "model/text.hpp"

namespace clgate::model {
namespace {

/// A strict run needs a verdict on each curve of reads and uploads, and on any other that looks much slower.
bool is_needed(const CurveResult& result) {
  return (result.curve && is_read_or_upload(result.curve->operation)) ||
         result.slowdown > std::max(kBlindShare, result.tolerance);
}

/// It also needs one on half of all curves.
std::optional<Doubt> doubt_about(const std::vector<CurveResult>& curves) {
  std::vector<CurveResult> open = curves;
  std::erase_if(open, [](const CurveResult& curve) { return curve.verdict != Verdict::inconclusive; });
  if (2 * open.size() <= curves.size() && std::ranges::none_of(open, is_needed)) return std::nullopt;
  const CurveResult& worst = *std::ranges::max_element(
      open, {}, [](const CurveResult& curve) { return std::pair(is_needed(curve), curve.detectable); });
  const char* advice = worst.cause == kCauseOtherHost   ? "Add this host to the baseline"
                       : worst.cause == kCauseHostMoved ? "Run again when the host is quiet, or add it to the baseline"
                                                        : "Run again, or record the baseline again, on a quiet host";
  return Doubt{fmt::format("{}: {} of {} could not be judged. {}: {}. {}", worst.cause, open.size(),
                           count_of(curves.size(), "curve", "curves"), worst.name, worst.message, advice),
               worst.cause};
}

/// A rate that could not be measured is in no curve. Half of the cases of its check must make up for it.
std::optional<Doubt> doubt_about_unmeasured(const std::vector<CheckResult>& checks) {
  std::map<std::string_view, int> excess;
  for (const CheckResult& check : checks) {
    const bool is_unmeasured = check.judgement.verdict == Verdict::inconclusive && !check.observation.measurement;
    if (check.info.kind == Kind::rate) excess[family_of(check.info.id)] += is_unmeasured ? 1 : -1;
  }
  for (const auto& [family, count] : excess) {
    if (count > 0) return Doubt{fmt::format("most cases of {} could not be measured", family)};
  }
  return std::nullopt;
}

/// Results of 1.0.0 have no curves, and keep the rule of that release.
std::optional<Doubt> doubt_about_single_rates(const std::vector<CheckResult>& checks) {
  std::size_t rates = 0;
  std::size_t open = 0;
  for (const CheckResult& check : checks) {
    const auto& measurement = check.observation.measurement;
    if (check.info.kind != Kind::rate || !measurement || measurement->bytes < kLargeTransfer || measurement->overhead)
      continue;
    ++rates;
    open += check.judgement.verdict == Verdict::inconclusive ? 1 : 0;
  }
  if (2 * open <= rates) return std::nullopt;
  return Doubt{fmt::format("{} of {} rates from 1 MiB up are inconclusive", open, rates)};
}

}  // namespace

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
  for (const DeviceResult& device : run.devices) add(device, run.options.strict);
}

void Tally::add(const DeviceResult& device, bool strict) {
  for (const Problem& problem : device.problems) add(problem.verdict);
  std::size_t undecided = 0;
  for (const CheckResult& check : device.checks) {
    add(check.judgement.verdict);
    not_run_ += check.judgement.verdict == Verdict::known && check.observation.outcome == Outcome::inconclusive ? 1 : 0;
    if (check.info.kind == Kind::contract || check.info.kind == Kind::limit)
      undecided += check.judgement.verdict == Verdict::inconclusive ? 1 : 0;
  }
  if (!strict) return;
  if (undecided > 0)
    doubts_.push_back({count_of(undecided, "contract or limit is", "contracts or limits are") + " inconclusive"});
  for (const auto& doubt :
       {doubt_about_unmeasured(device.checks),
        device.curves.empty() ? doubt_about_single_rates(device.checks) : doubt_about(device.curves)}) {
    if (doubt) doubts_.push_back(*doubt);
  }
}

ExitStatus Tally::status() const {
  if (count(Verdict::fail) + count(Verdict::error) > 0) return ExitStatus::failed;
  if (!doubts_.empty()) return ExitStatus::could_not_run;
  return count(Verdict::pass) + count(Verdict::known) > not_run_ ? ExitStatus::passed : ExitStatus::nothing_judged;
}

}  // namespace clgate::model
