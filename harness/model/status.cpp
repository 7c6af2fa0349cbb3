#include "model/status.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/measurement.hpp"
#include "model/text.hpp"

namespace clgate::model {
namespace {

bool is_large_rate(const Measurement& measurement) {
  return measurement.bytes >= kLargeTransfer && !measurement.overhead;
}

bool is_needed(const CurveResult& result) { return result.curve && is_read_or_upload(result.curve->operation); }

/// Every curve of reads and uploads must have a verdict, and half of all curves.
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
  std::size_t rates = 0;
  std::size_t undecided_rates = 0;
  for (const CheckResult& check : device.checks) {
    add(check.judgement.verdict);
    not_run_ += check.judgement.verdict == Verdict::known && check.observation.outcome == Outcome::inconclusive ? 1 : 0;
    const bool inconclusive = check.judgement.verdict == Verdict::inconclusive;
    const auto& measurement = check.observation.measurement;
    if (check.info.kind == Kind::contract || check.info.kind == Kind::limit) {
      undecided += inconclusive ? 1 : 0;
    } else if (check.info.kind == Kind::rate && (measurement ? is_large_rate(*measurement) : inconclusive)) {
      ++rates;
      undecided_rates += inconclusive ? 1 : 0;
    }
  }
  if (!strict) return;
  if (undecided > 0)
    doubts_.push_back({count_of(undecided, "contract or limit is", "contracts or limits are") + " inconclusive"});
  if (const auto doubt = doubt_about(device.curves)) {
    doubts_.push_back(*doubt);
  } else if (2 * undecided_rates > rates) {  // rates that could not be measured are in no curve
    doubts_.push_back({fmt::format("{} of {} rates from 1 MiB up are inconclusive", undecided_rates, rates)});
  }
}

ExitStatus Tally::status() const {
  if (count(Verdict::fail) + count(Verdict::error) > 0) return ExitStatus::failed;
  if (!doubts_.empty()) return ExitStatus::could_not_run;
  return count(Verdict::pass) + count(Verdict::known) > not_run_ ? ExitStatus::passed : ExitStatus::nothing_judged;
}

}  // namespace clgate::model
