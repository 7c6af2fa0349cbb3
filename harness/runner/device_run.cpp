#include "runner/device_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "judge/summary.hpp"
#include "model/failure.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"
#include "os/stopwatch.hpp"
#include "runner/culprits.hpp"
#include "runner/tracing.hpp"
#include "stats/critical_value.hpp"

namespace clgate::runner {
namespace {

using model::CheckInfo;
using model::Kind;
using model::Observation;
using model::Outcome;

constexpr std::size_t kBaselineProcessesForTraits = 3;

constexpr int kSuitesBetweenRounds = 2;

/// From this size up, getting a rate's memory takes longer than timing it.
constexpr std::uint64_t kDearToSetUp = 16 << 20;

/// However processes disagree, a check is run no more often than this beyond what the policy allows.
constexpr std::size_t kSpareAttempts = 3;

/// A fault that fails hundreds of cases needs no second look at each.
constexpr int kMostRetriesOfOneCheck = 2;
constexpr int kMostRetries = 12;

/// Each crash behind other checks may be the doing of one of those, so more of them get a second look.
constexpr int kMostRetriesOfCrashes = 60;
constexpr int kMostSearchesForCulprit = 6;

struct CheckState {
  const CheckInfo* info;
  std::optional<Observation> observation;
  double seconds = 0;
  std::size_t attempts = 0;
  std::vector<std::string> failed_after;  ///< the checks that had run in the process in which it failed
};

class DeviceRun {
 public:
  DeviceRun(model::DeviceInfo device, const std::vector<CheckInfo>& checks, Purpose purpose, const judge::Judge& judge,
            Supervisor& supervisor, Progress& progress, MeasureOld measure_old)
      : device_(std::move(device)),
        purpose_(purpose),
        judge_(judge),
        supervisor_(supervisor),
        progress_(progress),
        measure_old_(std::move(measure_old)),
        policy_(measure_old_ ? judge::kPolicyOfPairs : judge::Policy()) {
    policy_.critical_value = stats::critical_value(std::ranges::count(checks, Kind::rate, &CheckInfo::kind));
    for (const CheckInfo& check : checks) {
      index_[check.id] = states_.size();
      states_.push_back({&check});
      if (const judge::KnownBug* bug = judge.known().reason_to_skip(check.id))
        states_.back().observation = model::not_run(bug->entry.reason);
    }
    for (FinishedCheck& seen : std::exchange(supervisor_.earlier(), {})) {
      // A rate without its pair is of no use.
      if (!index_.contains(seen.id) || judge.known().reason_to_skip(seen.id) != nullptr ||
          (measure_old_ && seen.observation.measurement))
        continue;
      ++states_[index_.at(seen.id)].attempts;
      take(std::move(seen));
    }
  }

  /// Each suite has a worker of its own, and all timed checks share one a round. Rounds alternate with the suites, so
  /// that the processes which confirm a rate are spread over the run and do not share one busy moment. Suites that
  /// measure nothing run side by side.
  void observe() {
    std::vector<std::string_view> suites;
    for (const CheckState& state : states_) {
      const std::string_view suite = model::suite_of(state.info->id);
      if (!state.info->per_host && std::ranges::count(suites, suite) == 0) suites.push_back(suite);
    }
    const auto wanted_of = [&](std::string_view suite) {
      return wanted([&](const CheckInfo& check) { return !check.per_host && model::suite_of(check.id) == suite; });
    };
    run_round();
    std::vector<std::vector<std::string>> sociable;
    std::ranges::transform(suites, std::back_inserter(sociable), wanted_of);
    for (auto& ids : sociable) std::erase_if(ids, [&](const std::string& id) { return uses_peer(id); });
    std::erase_if(sociable, [&](const auto& ids) { return ids.empty() || !are_sociable(ids); });
    int since_round = run_side_by_side(std::move(sociable)) ? kSuitesBetweenRounds : 0;
    for (const std::string_view suite : suites) {
      std::vector<std::string> ids = wanted_of(suite);
      if (ids.empty()) continue;
      if (since_round++ == kSuitesBetweenRounds) {
        run_round();
        since_round = 1;
      }
      for (bool first = true; run(ids, fmt::format("{}{}", suite, first ? "" : ", again")); first = false)
        ids = wanted_of(suite);
    }
    while (run_round()) {
    }
    retry_failures();
  }

  void report(model::DeviceResult& result, const std::function<void()>& follow_up) {
    take_exit_failure();
    add_checks(result, [](const CheckInfo&) { return true; });
    const std::size_t not_run = states_.size() - result.checks.size();
    follow_up();
    name_bugs(result);
    judge_.judge(result, policy_);
    if (auto trouble = supervisor_.trouble()) {
      trouble->message += "\nnot run: " + model::count_of(not_run, "check", "checks");
      result.problems.push_back(*trouble);
    }
  }

 private:
  using Belongs = std::function<bool(const CheckInfo&)>;

  void add_checks(model::DeviceResult& result, const Belongs& belongs) const {
    for (const CheckState& state : states_) {
      if (!state.observation || !belongs(*state.info)) continue;
      result.checks.push_back({*state.info, *state.observation, {}, model::round_to_digits(state.seconds, 3)});
      if (const auto* link = baseline::find_in(state.observation->facts, model::kLinkFact))
        result.device.link = model::parse_link(*link);
    }
  }

  void name_bugs(model::DeviceResult& result) const {
    std::vector<model::CheckResult*> failures;
    std::vector<std::string> passed;
    for (model::CheckResult& check : result.checks) {
      const std::string& id = check.info.id;
      if (has_failed(check.observation) && judge_.known().bug_behind(id, check.observation) == nullptr)
        failures.push_back(&check);
      if (check.observation.outcome == Outcome::completed && calls_.contains(id)) passed.push_back(id);
    }
    name_culprits(failures, passed, calls_);
  }

  /// An update needs rates from calm processes, and traits from enough of them to show whether they are stable.
  static bool is_still_to_record(const CheckState& state, const Observation& seen, bool lacks_calm_processes) {
    if (state.info->kind == Kind::rate) return lacks_calm_processes;
    if (!seen.trait) return false;
    return std::cmp_less(seen.processes,
                         seen.trait->rests_on_timing() ? judge::kFewestForSpread : kBaselineProcessesForTraits);
  }

  std::vector<std::string> wanted(const Belongs& belongs) const {
    model::DeviceResult so_far{device_};
    add_checks(so_far, belongs);
    const std::set<std::string> unsettled = judge_.judge(so_far, policy_);
    const bool records = purpose_ == Purpose::record || purpose_ == Purpose::reference;
    const bool lacks_calm_processes = purpose_ == Purpose::record && judge_.lacks_calm_processes(so_far);
    const auto wants_more = [&](const CheckState& state) {
      if (!state.observation) return state.attempts == 0;
      if (state.attempts >= policy_.most + kSpareAttempts) return false;
      return records && state.observation->outcome == Outcome::completed
                 ? is_still_to_record(state, *state.observation, lacks_calm_processes)
                 : unsettled.contains(state.info->id);
    };
    std::vector<std::string> ids;
    for (const CheckState& state : states_) {
      if (belongs(*state.info) && wants_more(state)) ids.push_back(state.info->id);
    }
    return ids;
  }

  /// False if there was nothing to run.
  bool run(const std::vector<std::string>& ids, const std::string& label) {
    if (ids.empty() || !supervisor_.can_go_on()) return false;
    const os::Stopwatch stopwatch;
    for (FinishedCheck& seen : attempt(ids)) take(std::move(seen));
    log(label, ids.size(), stopwatch);
    return true;
  }

  bool uses_peer(const std::string& id) const {
    return supervisor_.has_peer() && states_[index_.at(id)].info->needs_peer;
  }

  /// The checks that use the peer have a worker of their own, since it is locked for as long as that lives.
  std::vector<FinishedCheck> attempt(std::vector<std::string> ids) {
    for (const std::string& id : ids) ++states_[index_.at(id)].attempts;
    const auto with_peer =
        std::stable_partition(ids.begin(), ids.end(), [&](const std::string& id) { return !uses_peer(id); });
    std::vector<FinishedCheck> seen = supervisor_.run({ids.begin(), with_peer});
    std::ranges::move(supervisor_.run({with_peer, ids.end()}), std::back_inserter(seen));
    return seen;
  }

  /// Old, new, new, old: a host that drifts, or that favours the second of two processes, then favours neither driver.
  bool run_two_pairs(std::vector<std::string> rates) {
    if (rates.empty() || !supervisor_.can_go_on()) return false;
    const os::Stopwatch stopwatch;
    const judge::Measurements before = measure_old_(rates);
    take_pairs(attempt(rates), before);
    reverse(rates);
    std::vector<FinishedCheck> second = attempt(rates);
    take_pairs(std::move(second), measure_old_(rates));
    log("timing, two pairs of processes", rates.size(), stopwatch);
    return true;
  }

  /// Once a rate has a pair, a sample without one is of no use.
  void take_pairs(std::vector<FinishedCheck> all, const judge::Measurements& of_old) {
    const auto is_paired = [](const Observation& seen) {
      return seen.measurement && !seen.measurement->against.empty();
    };
    for (FinishedCheck& seen : all) {
      std::optional<Observation>& so_far = states_[index_.at(seen.id)].observation;
      std::optional<model::Measurement>& measured = seen.observation.measurement;
      if (measured && of_old.contains(seen.id)) pair_with(*measured, of_old.at(seen.id));
      const bool differ = so_far && !has_failed(*so_far) && !has_failed(seen.observation) &&
                          is_paired(*so_far) != is_paired(seen.observation);
      if (differ && is_paired(*so_far)) continue;
      if (differ) so_far.reset();
      take(std::move(seen));
    }
  }

  bool are_sociable(const std::vector<std::string>& ids) const {
    return std::ranges::all_of(ids,
                               [&](const std::string& id) { return may_have_company(*states_[index_.at(id)].info); });
  }

  bool run_side_by_side(std::vector<std::vector<std::string>> suites) {
    const os::Stopwatch stopwatch;
    std::vector<FinishedCheck> all = supervisor_.run_side_by_side(std::move(suites));
    for (FinishedCheck& seen : all) {
      ++states_[index_.at(seen.id)].attempts;
      take(std::move(seen));
    }
    if (!all.empty()) log("side by side", all.size(), stopwatch);
    return !all.empty();
  }

  void take(FinishedCheck seen) {
    CheckState& state = states_[index_.at(seen.id)];
    state.seconds += seen.seconds;
    if (has_failed(seen.observation)) state.failed_after = std::move(seen.after);
    if (!seen.calls.empty()) calls_[seen.id] = std::move(seen.calls);
    if (state.observation) {
      merge(*state.observation, std::move(seen.observation));
    } else {
      state.observation = std::move(seen.observation);
    }
  }

  void log(const std::string& label, std::size_t checks, const os::Stopwatch& stopwatch) {
    progress_.log(
        fmt::format("  {}: {} in {:.1f} s", label, model::count_of(checks, "check", "checks"), stopwatch.seconds()));
  }

  /// The size of a large timed check, and else 0.
  std::uint64_t large_size_of(const std::string& id) const {
    const std::uint64_t bytes = states_[index_.at(id)].info->bytes;
    return bytes >= kDearToSetUp ? bytes : 0;
  }

  bool runs_first(const std::string& id) const { return states_[index_.at(id)].info->runs_first; }

  void reverse(std::vector<std::string>& ids) const {
    std::reverse(std::ranges::find_if(ids, [&](const std::string& id) { return !runs_first(id); }), ids.end());
  }

  /// Large rates of one size run together, and so share their memory. Every other round runs backwards, so that warming
  /// up or down favours no size.
  bool run_round() {
    std::vector<std::string> ids = wanted([](const CheckInfo& check) { return check.per_host; });
    std::ranges::stable_sort(ids, {},
                             [&](const std::string& id) { return std::pair(!runs_first(id), large_size_of(id)); });
    if (rounds_ % 2 == 1) reverse(ids);
    if (ids.empty()) return false;
    const auto rates = std::stable_partition(ids.begin(), ids.end(), [&](const std::string& id) {
      return !measure_old_ || states_[index_.at(id)].info->kind != Kind::rate;
    });
    const bool has_paired = run_two_pairs({rates, ids.end()});
    return run({ids.begin(), rates}, fmt::format("timing, process {}", ++rounds_)) || has_paired;
  }

  /// The second try is made alone, with a trace of the calls.
  void retry_failures() {
    std::map<std::string_view, int> retries_by_family;
    int retries = 0;
    int crashes = 0;
    model::Execution traced = supervisor_.execution();
    traced.trace = true;
    for (CheckState& state : states_) {
      if (!state.observation || !has_failed(*state.observation)) continue;
      const Observation& failure = *state.observation;
      const std::string& id = state.info->id;
      if (failure.suspect || failure.external || failure.lost_device || failure.symptom == model::Symptom::hang ||
          failure.signature == model::kDamagesProcess || judge_.known().excuse_for(id, failure) != nullptr)
        continue;
      const bool is_early =
          ++retries_by_family[model::family_of(id)] <= kMostRetriesOfOneCheck && ++retries <= kMostRetries;
      const bool may_be_victim = failure.symptom == model::Symptom::crash && !state.failed_after.empty();
      if (!is_early && !(may_be_victim && ++crashes <= kMostRetriesOfCrashes)) continue;
      for (FinishedCheck& again : supervisor_.run_with(traced, id)) {
        if (again.observation.outcome == Outcome::completed) take_pass_alone(state, std::move(again.observation));
      }
    }
  }

  /// The failure is that of the earlier check which causes it. If none is found, it stands, and is marked.
  void take_pass_alone(CheckState& state, Observation pass) {
    const std::string& id = state.info->id;
    Observation& failure = *state.observation;
    const bool may_search = !state.failed_after.empty() && ++searches_ <= kMostSearchesForCulprit;
    if (const auto culprit = may_search ? trace_to_culprit(supervisor_, state.failed_after, id) : std::nullopt) {
      std::optional<Observation>& of_culprit = states_[index_.at(*culprit)].observation;
      if (of_culprit && of_culprit->outcome == Outcome::completed) {
        of_culprit = damage_to(id, std::exchange(failure, std::move(pass)));
        return;
      }
    }
    failure.facts[model::kRepeatFact] = "no: intermittent or order-dependent";
    failure.detail += fmt::format("\nintermittent or order-dependent: alone in a fresh process it passed (seed {})",
                                  supervisor_.execution().seed);
  }

  /// An exit is judged apart from the checks, and its failure is reported even if its check was not selected.
  void take_exit_failure() {
    if (!supervisor_.exit_failure()) return;
    static const CheckInfo exit_check = model::exit_check();
    if (!index_.contains(exit_check.id)) states_.push_back({&exit_check});
    CheckState& state = index_.contains(exit_check.id) ? states_[index_.at(exit_check.id)] : states_.back();
    const bool has_own_failure = state.observation && has_failed(*state.observation) &&
                                 judge_.known().excuse_for(exit_check.id, *state.observation) == nullptr;
    if (!has_own_failure) state.observation = supervisor_.exit_failure();
  }

  model::DeviceInfo device_;
  Purpose purpose_;
  const judge::Judge& judge_;
  Supervisor& supervisor_;
  Progress& progress_;
  MeasureOld measure_old_;
  judge::Policy policy_;
  std::vector<CheckState> states_;
  std::map<std::string, std::size_t> index_;
  CallsOfChecks calls_;
  int rounds_ = 0;
  int searches_ = 0;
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
    if (into.trait->rests_on_timing() && !more.trait->rests_on_timing()) {
      into.trait = more.trait;
    } else {
      pool(*into.trait, *more.trait);
    }
  }
  into.facts.merge(more.facts);
}

void run_checks(model::DeviceResult& result, const std::vector<CheckInfo>& checks, Purpose purpose,
                const judge::Judge& judge, Supervisor& supervisor, Progress& progress,
                const std::function<void()>& follow_up, const MeasureOld& measure_old) {
  DeviceRun run(result.device, checks, purpose, judge, supervisor, progress, measure_old);
  run.observe();
  run.report(result, follow_up);
}

}  // namespace clgate::runner
