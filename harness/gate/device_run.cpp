#include "gate/device_run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/measurement.hpp"
#include "model/text.hpp"
#include "os/stopwatch.hpp"
#include "stats/critical_value.hpp"

namespace clgate::gate {
namespace {

using model::CheckInfo;
using model::Kind;
using model::Observation;
using model::Outcome;

constexpr int kBaselineProcesses = 10;
constexpr int kBaselineProcessesForTraits = 3;

/// However processes disagree, a check is run no more often than this.
constexpr int kMostAttempts = 12;

/// A fault that fails hundreds of cases needs no second look at each.
constexpr int kMostRetriesOfOneCheck = 2;
constexpr int kMostRetries = 12;

bool has_failed(const Observation& observation) {
  return observation.outcome == Outcome::violated || observation.outcome == Outcome::broken;
}

struct Slot {
  const CheckInfo* info;
  std::optional<Observation> observation;
  double seconds = 0;
  int attempts = 0;
};

class DeviceRun {
 public:
  DeviceRun(const std::vector<CheckInfo>& checks, const model::Options& options, Purpose purpose,
            const baseline::Judge& judge, Bench& bench, Progress& progress)
      : options_(options), purpose_(purpose), judge_(judge), bench_(bench), progress_(progress) {
    policy_.critical_value = stats::critical_value(std::ranges::count(checks, Kind::rate, &CheckInfo::kind));
    for (const CheckInfo& check : checks) {
      index_[check.id] = slots_.size();
      slots_.push_back({&check});
      if (judge.reason_to_skip(check.id) != nullptr)
        slots_.back().observation = {.outcome = Outcome::inconclusive, .detail = "not run"};
    }
  }

  /// Each suite has a worker of its own, and all timed checks share one a round. Rounds alternate with the suites, so
  /// that the processes which confirm a rate are spread over the run and do not share one busy moment.
  void observe() {
    std::vector<std::string_view> suites;
    for (const Slot& slot : slots_) {
      const std::string_view suite = model::suite_of(slot.info->id);
      if (!slot.info->per_host && std::ranges::count(suites, suite) == 0) suites.push_back(suite);
    }
    for (std::size_t index = 0; index < suites.size(); ++index) {
      if (index % 2 == 0) run_round();
      const auto in_suite = [&](const CheckInfo& check) {
        return !check.per_host && model::suite_of(check.id) == suites[index];
      };
      for (bool first = true; run(wanted(in_suite), fmt::format("{}{}", suites[index], first ? "" : ", again"));
           first = false) {
      }
    }
    while (run_round()) {
    }
    retry_failures();
  }

  void report(model::DeviceResult& result) {
    std::size_t not_run = 0;
    take_exit_failure();
    for (Slot& slot : slots_) {
      not_run += slot.observation ? 0 : 1;
      if (!slot.observation) continue;
      model::CheckResult check{*slot.info, std::move(*slot.observation)};
      check.judgement = judge_.judge(check.info, check.observation, policy_).judgement;
      check.seconds = model::round_to_digits(slot.seconds, 3);
      if (is_red(check.judgement.verdict)) check.rerun = rerun_command(options_, result.device.selector, check.info);
      if (const auto* link = baseline::find_in(check.observation.facts, model::kLinkFact))
        result.device.link = model::parse_link(*link);
      result.checks.push_back(std::move(check));
    }
    if (auto trouble = bench_.trouble()) {
      trouble->message += "\nnot run: " + model::count_of(not_run, "check", "checks");
      result.problems.push_back(*trouble);
    }
  }

 private:
  bool wants_more(const Slot& slot) const {
    if (!slot.observation) return slot.attempts == 0;
    if (slot.attempts >= kMostAttempts) return false;
    const CheckInfo& check = *slot.info;
    if (purpose_ == Purpose::record && slot.observation->outcome == Outcome::completed) {
      const bool is_timed =
          check.kind == Kind::rate || (slot.observation->trait && slot.observation->trait->rests_on_timing());
      return slot.observation->processes < (is_timed                    ? kBaselineProcesses
                                            : check.kind == Kind::trait ? kBaselineProcessesForTraits
                                                                        : 1);
    }
    return judge_.judge(check, *slot.observation, policy_).wants_more;
  }

  std::vector<std::string> wanted(const std::function<bool(const CheckInfo&)>& belongs) const {
    std::vector<std::string> ids;
    for (const Slot& slot : slots_) {
      if (belongs(*slot.info) && wants_more(slot)) ids.push_back(slot.info->id);
    }
    return ids;
  }

  /// False if there was nothing to run.
  bool run(const std::vector<std::string>& ids, const std::string& label) {
    if (ids.empty() || !bench_.can_go_on()) return false;
    const os::Stopwatch stopwatch;
    for (const std::string& id : ids) ++slots_[index_.at(id)].attempts;
    for (Seen& seen : bench_.run(ids)) {
      Slot& slot = slots_[index_.at(seen.id)];
      slot.seconds += seen.seconds;
      slot.observation ? merge(*slot.observation, std::move(seen.observation))
                       : void(slot.observation = std::move(seen.observation));
    }
    progress_.log(fmt::format("  {}: {} in {:.1f} s", label, model::count_of(ids.size(), "check", "checks"),
                              stopwatch.seconds()));
    return true;
  }

  /// Every other round runs backwards, so that warming up or down favours no size.
  bool run_round() {
    std::vector<std::string> ids = wanted([](const CheckInfo& check) { return check.per_host; });
    if (rounds_ % 2 == 1) std::ranges::reverse(ids);
    return !ids.empty() && run(ids, fmt::format("timing, process {}", ++rounds_));
  }

  /// A failure that does not repeat alone is still a failure, and is marked.
  void retry_failures() {
    std::map<std::string_view, int> retries_by_family;
    int retries = 0;
    for (Slot& slot : slots_) {
      if (!slot.observation || !has_failed(*slot.observation)) continue;
      Observation& failure = *slot.observation;
      const std::string& id = slot.info->id;
      if (failure.suspect || failure.signature.starts_with("hang") || judge_.excuse_for(id, failure) != nullptr)
        continue;
      if (++retries_by_family[model::family_of(id)] > kMostRetriesOfOneCheck || ++retries > kMostRetries) continue;
      for (const Seen& again : bench_.run({id})) {
        if (again.observation.outcome != Outcome::completed) continue;
        failure.facts[model::kRepeatFact] = "no: intermittent or order-dependent";
        failure.detail += fmt::format("\nintermittent or order-dependent: alone in a fresh process it passed (seed {})",
                                      options_.seed);
      }
    }
  }

  /// An exit is judged apart from the checks, and its failure is reported even if its check was not selected.
  void take_exit_failure() {
    if (!bench_.exit_failure()) return;
    static const CheckInfo exit_check = model::exit_check();
    if (!index_.contains(exit_check.id)) slots_.push_back({&exit_check});
    Slot& slot = index_.contains(exit_check.id) ? slots_[index_.at(exit_check.id)] : slots_.back();
    const bool has_own_failure = slot.observation && has_failed(*slot.observation) &&
                                 judge_.excuse_for(exit_check.id, *slot.observation) == nullptr;
    if (!has_own_failure) slot.observation = bench_.exit_failure();
  }

  const model::Options& options_;
  Purpose purpose_;
  const baseline::Judge& judge_;
  Bench& bench_;
  Progress& progress_;
  stats::Policy policy_;
  std::vector<Slot> slots_;
  std::map<std::string, std::size_t> index_;
  int rounds_ = 0;
};

}  // namespace

void merge(Observation& into, Observation more) {
  const bool both_suspect = into.suspect && more.suspect;
  const bool was_in_doubt = into.suspect || into.outcome == Outcome::inconclusive;
  if (!both_suspect && (has_failed(more) || (was_in_doubt && more.outcome == Outcome::completed))) {
    into = std::move(more);
    return;
  }
  if (into.outcome != more.outcome) return;  // a process that could not tell confirms nothing
  ++into.processes;
  if (into.outcome != Outcome::completed) return;
  if (into.measurement && more.measurement) pool(*into.measurement, *more.measurement);
  if (into.trait && more.trait) {
    // Counters outrank the timing that a disturbed process fell back on.
    const bool is_better = into.trait->rests_on_timing() && !more.trait->rests_on_timing();
    is_better ? void(into.trait = more.trait) : pool(*into.trait, *more.trait);
  }
  into.facts.merge(more.facts);
}

void run_checks(model::DeviceResult& result, const std::vector<CheckInfo>& checks, const model::Options& options,
                Purpose purpose, const baseline::Judge& judge, Bench& bench, Progress& progress) {
  DeviceRun run(checks, options, purpose, judge, bench, progress);
  run.observe();
  run.report(result);
}

}  // namespace clgate::gate
