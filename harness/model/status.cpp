#include "model/status.hpp"

#include <fmt/core.h>

#include "model/text.hpp"

namespace clgate::model {
namespace {

/// A map that moves nothing is a latency, whatever its size.
bool is_large_rate(const Measurement& measurement) {
  return measurement.bytes >= kLargeTransfer && measurement.unit == Unit::gigabytes_per_second;
}

}  // namespace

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
  if (undecided > 0) {
    doubts_.push_back(fmt::format("{}: {} inconclusive", device.device.name,
                                  count_of(undecided, "contract or limit is", "contracts or limits are")));
  }
  if (2 * undecided_rates > rates) {
    doubts_.push_back(
        fmt::format("{}: {} of {} rates from 1 MiB up are inconclusive", device.device.name, undecided_rates, rates));
  }
}

ExitStatus Tally::status() const {
  if (count(Verdict::fail) + count(Verdict::error) > 0) return ExitStatus::failed;
  if (!doubts_.empty()) return ExitStatus::could_not_run;
  return count(Verdict::pass) + count(Verdict::known) > not_run_ ? ExitStatus::passed : ExitStatus::nothing_judged;
}

}  // namespace clgate::model
