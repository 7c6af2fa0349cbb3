#include "runner/device_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "judge/summary.hpp"
#include "model/failure.hpp"
#include "model/groups.hpp"
#include "model/measurement.hpp"
#include "model/text.hpp"
#include "os/stopwatch.hpp"
#include "runner/cells.hpp"
#include "runner/countdown.hpp"
#include "runner/culprits.hpp"
#include "runner/opening.hpp"
#include "runner/second_tries.hpp"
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

class DeviceRun {
 public:
  DeviceRun(model::DeviceInfo device, const std::vector<CheckInfo>& checks, Purpose purpose, const judge::Judge& judge,
            Supervisor& supervisor, Progress& progress, const Assistants& assistants, Haste& haste)
      : device_(std::move(device)),
        checks_(checks),
        purpose_(purpose),
        judge_(judge),
        supervisor_(supervisor),
        progress_(progress),
        assistants_(assistants),
        haste_(haste),
        policy_(assistants.measure_old ? judge::kPolicyOfPairs : judge::Policy()),
        countdown_(checks) {
    policy_.critical_value = stats::critical_value(std::ranges::count(checks, Kind::rate, &CheckInfo::kind));
    for (const CheckInfo& check : checks) states_.add(check);
    supervisor_.on_finished = [this](const FinishedCheck& seen) { return look_at(seen); };
  }

  DeviceRun(const DeviceRun&) = delete;
  DeviceRun& operator=(const DeviceRun&) = delete;
  ~DeviceRun() { supervisor_.on_finished = nullptr; }

  /// Each suite has a worker of its own, and all timed checks share one a round. Rounds alternate with the suites, so
  /// that the processes which confirm a rate are spread over the run and do not share one busy moment. Suites that
  /// measure nothing run side by side.
  void observe() {
    if (purpose_ == Purpose::gate) open();
    const bool is_in_hurry = haste_.fail_fast || assistants_.ask_old;
    if (!is_in_hurry) {
      admit_all();
      run_round();
    }

    if (assistants_.ask_old) run_in_company(needing_no_reference(sociable(kEvery)), model::suite_of);
    admit_all();
    int since_round = run_in_company(sociable(kEvery), model::suite_of) || is_in_hurry ? kSuitesBetweenRounds : 0;
    for (const std::string& suite :
         groups_of([](const CheckInfo& check) { return !check.per_host; }, model::suite_of)) {
      const Belongs is_of_suite = [&](const CheckInfo& check) {
        return !check.per_host && model::suite_of(check.id) == suite;
      };
      if (wanted(is_of_suite).empty()) continue;
      if (since_round++ == kSuitesBetweenRounds) {
        run_round();
        since_round = 1;
      }
      run_to_the_end(is_of_suite, suite);
    }
    while (run_round()) {
    }
    confirm_failures();
  }

  void report(model::DeviceResult& result) {
    supervisor_.on_finished = nullptr;
    progress_.count("");
    take_exit_failure();
    add_checks(result, kEvery);
    const std::size_t not_run = states_.all.size() - result.checks.size();
    assistants_.follow_up(haste_.has_stopped);
    name_bugs(result);
    judge_.judge(result, policy_);
    if (auto trouble = supervisor_.trouble()) {
      trouble->message += "\nnot run: " + model::count_of(not_run, "check", "checks");
      result.problems.push_back(*trouble);
    }
  }

 private:
  using Belongs = std::function<bool(const CheckInfo&)>;
  using GroupOf = std::function<std::string_view(std::string_view)>;

  static inline const Belongs kEvery = [](const CheckInfo&) { return true; };

  bool can_go_on() const { return supervisor_.can_go_on() && !haste_.has_stopped; }

  /// Those of the checks that may run beside others.
  Belongs sociable(const Belongs& belongs) const {
    return [this, belongs](const CheckInfo& check) {
      return belongs(check) && may_have_company(check) && !uses_peer(check.id);
    };
  }

  /// What a sequence leaves out depends on what the old driver does with it.
  Belongs needing_no_reference(const Belongs& belongs) const {
    return [this, belongs](const CheckInfo& check) {
      return belongs(check) && !(assistants_.ask_old && model::runs_sequences(check.id));
    };
  }

  /// What failed last time comes first, and then a few checks of each command.
  void open() {
    const std::set<std::string>& failed = haste_.failed_last_time;
    const Belongs has_failed_before =
        needing_no_reference([&](const CheckInfo& check) { return failed.contains(check.id); });
    const Belongs is_untimed = [&](const CheckInfo& check) { return has_failed_before(check) && !check.per_host; };
    run_in_company(sociable(is_untimed), model::suite_of);
    admit(is_untimed);
    for (const std::string& suite : groups_of(is_untimed, model::suite_of))
      run_to_the_end([&](const CheckInfo& check) { return is_untimed(check) && model::suite_of(check.id) == suite; },
                     suite);
    // The rates of one process are judged together, so all are measured.
    const auto is_timed_failure = [&](const CheckInfo& check) { return check.per_host && has_failed_before(check); };
    if (haste_.fail_fast && std::ranges::any_of(checks_, is_timed_failure)) {
      admit_all();
      while (run_round()) {
      }
    }

    // A worker takes longer to start than these checks do, so the suites share a few, unless the old driver
    // must meet them in the same company.
    const std::set<std::string> opening = opening_of(checks_, judge_.known());
    std::map<std::string_view, std::string> worker_of_suite;
    for (const std::string& id : opening)
      worker_of_suite.try_emplace(model::suite_of(id),
                                  std::to_string(worker_of_suite.size() % supervisor_.workers().places()));
    run_in_company([&](const CheckInfo& check) { return opening.contains(check.id); },
                   [&](std::string_view id) -> std::string_view {
                     return assistants_.ask_old ? model::suite_of(id) : worker_of_suite.at(model::suite_of(id));
                   });
  }

  /// First the old driver runs them all.
  void admit_all() {
    if (assistants_.ask_old && can_go_on()) {
      assistants_.ask_old(checks_, true);
      // A check that a known bug stopped is run after all if the old driver passes it.
      for (CheckState& state : states_.all) {
        if (state.observation && state.observation->not_run && judge_.known().saw_pass(state.info->id))
          state = {state.info};
      }
    }
    has_admitted_all_ = true;
    admit(kEvery);
  }

  /// Runs the probes that these checks need, and takes in what is known of them without running them.
  void admit(const Belongs& belongs) {
    if (haste_.has_stopped) return;
    std::vector<CheckInfo> fresh;
    for (const CheckState& state : states_.all) {
      if (belongs(*state.info) && !state.is_admitted) fresh.push_back(*state.info);
    }
    if (fresh.empty()) return;
    assistants_.probe_before(fresh);
    std::set<std::string> open;
    for (const CheckInfo& check : fresh) {
      states_.at(check.id).is_admitted = true;
      if (const judge::KnownBug* bug = judge_.known().reason_to_skip(check.id)) {
        states_.at(check.id).observation = model::not_run(bug->entry.reason);
        countdown_.count(check.id);
      } else {
        open.insert(check.id);
      }
    }
    for (const FinishedCheck& seen : supervisor_.earlier()) {
      // A rate without its pair is of no use.
      if (!open.contains(seen.id) || (assistants_.measure_old && seen.observation.measurement)) continue;
      ++states_.at(seen.id).attempts;
      countdown_.count(seen.id);
      take(seen);
    }
    confirm_failures();
  }

  std::vector<std::string> groups_of(const Belongs& belongs, const GroupOf& group_of) const {
    std::vector<std::string> groups;
    for (const CheckInfo& check : checks_) {
      if (belongs(check) && std::ranges::count(groups, group_of(check.id)) == 0)
        groups.emplace_back(group_of(check.id));
    }
    return groups;
  }

  void run_to_the_end(const Belongs& belongs, const std::string& label) {
    for (bool first = true; run(wanted(belongs), fmt::format("{}{}", label, first ? "" : ", again")); first = false) {
    }
  }

  /// Runs each check once, with a worker for each group, side by side as far as that goes. False if nothing was.
  bool run_in_company(const Belongs& belongs, const GroupOf& group_of) {
    admit(belongs);
    bool had_company = false;
    const auto groups_left = [&] {
      model::Groups<std::string_view, std::vector<std::string>> groups;
      for (const CheckState& state : states_.all) {
        if (belongs(*state.info) && !state.observation && state.attempts == 0)
          groups[group_of(state.info->id)].push_back(state.info->id);
      }
      std::vector<std::vector<std::string>> all;
      for (const auto& [name, ids] : groups) all.push_back(ids);
      return all;
    };
    for (auto groups = groups_left(); can_go_on() && !groups.empty(); groups = groups_left()) {
      if (run_side_by_side(groups)) {
        had_company = true;
      } else {
        run(groups.front(), std::string(model::suite_of(groups.front().front())));
      }
    }
    return had_company;
  }

  /// Counts a check as it ends. True for a failure that is worth breaking off for, to confirm it at once.
  bool look_at(const FinishedCheck& seen) {
    if (!states_.index.contains(seen.id)) return false;
    countdown_.count(seen.id);
    progress_.count(countdown_.text());
    const CheckState& state = states_.at(seen.id);
    return purpose_ == Purpose::gate && state.is_admitted && !is_confirming_ && !state.info->per_host &&
           is_news(seen.id, seen.observation) && second_tries_.has_room_for(seen.id);
  }

  bool is_news(const std::string& id, const Observation& seen) const {
    return has_failed(seen) && judge_.known().excuse_for(id, seen) == nullptr;
  }

  /// Asks the old driver and the probes about each new failure, tries it again, and announces what is then red.
  void confirm_failures() {
    is_confirming_ = true;
    const auto is_open = [&](const CheckState& state) {
      return state.observation && !state.is_tried_again && is_news(state.info->id, *state.observation);
    };
    std::vector<CheckInfo> failed;
    for (const CheckState& state : states_.all) {
      if (is_open(state)) failed.push_back(*state.info);
    }
    std::vector<CheckInfo> to_ask = failed;
    std::erase_if(to_ask, [&](const CheckInfo& check) { return states_.at(check.id).observation->lost_device; });
    if (assistants_.ask_old && !to_ask.empty() && can_go_on()) assistants_.ask_old(to_ask, false);
    for (const CheckInfo& check : failed) {
      CheckState& state = states_.at(check.id);
      if (haste_.has_stopped || !is_open(state)) continue;
      assistants_.follow_failure_up({check, *state.observation});
      if (!is_open(state)) continue;
      const bool is_early = second_tries_.has_room_for(check.id);
      second_tries_.try_again(state);
      // Only what a sequence shrinks to tells whether its failure is known.
      const bool is_sequence = model::suite_of(check.id) == model::kSequenceSuite;
      if (is_sequence && is_early && purpose_ == Purpose::gate && has_failed(*state.observation)) {
        state.explained = {check, *state.observation};
        assistants_.shrink(state.explained);
        state.observation = state.explained.observation;
        assistants_.follow_failure_up(state.explained);
      }
      state.is_tried_again = true;
      state.is_confirmed = !is_sequence || is_early;
      announce([&](const CheckInfo& other) { return other.id == check.id; });
    }
    is_confirming_ = false;
  }

  /// After a worker, with the checks that it was given.
  void settle(const std::vector<std::string>& ids) {
    confirm_failures();
    const std::set<std::string> ran(ids.begin(), ids.end());
    const bool are_timed = !ids.empty() && states_.at(ids.front()).info->per_host;
    announce([&](const CheckInfo& check) { return are_timed ? check.per_host : ran.contains(check.id); });
  }

  /// Prints those of the checks whose verdict is red and final.
  void announce(const Belongs& belongs) {
    if (purpose_ != Purpose::gate) return;
    model::DeviceResult so_far{device_};
    add_checks(so_far, belongs);
    const std::set<std::string> unsettled = judge_.judge(so_far, policy_);
    for (model::CheckResult& check : so_far.checks) {
      const Observation& seen = check.observation;
      // Whether the old driver has a failure that needs earlier checks shows only in its whole run.
      const bool needs_others = seen.signature == model::kDamagesProcess || seen.facts.contains(model::kRepeatFact);
      const bool is_final = !unsettled.contains(check.info.id) &&
                            (!has_failed(seen) || states_.at(check.info.id).is_confirmed) &&
                            !(needs_others && assistants_.ask_old && !has_admitted_all_);
      if (!is_red(check.judgement.verdict) || !is_final) continue;
      countdown_.announce(std::move(check), device_, progress_);
      if (haste_.fail_fast) haste_.has_stopped = true;
    }
  }

  void add_checks(model::DeviceResult& result, const Belongs& belongs) const {
    for (const CheckState& state : states_.all) {
      if (!state.observation || !belongs(*state.info)) continue;
      result.checks.push_back({*state.info,
                               *state.observation,
                               {},
                               model::round_to_digits(state.seconds, 3),
                               "",
                               state.explained.reproducer,
                               state.explained.files,
                               state.explained.why_no_reproducer});
      if (const auto* link = baseline::find_in(state.observation->facts, model::kLinkFact))
        result.device.link = model::parse_link(*link);
    }
  }

  void name_bugs(model::DeviceResult& result) const {
    std::vector<model::CheckResult*> failures;
    for (model::CheckResult& check : result.checks) {
      const std::string& id = check.info.id;
      if (has_failed(check.observation) && judge_.known().bug_behind(id, check.observation) == nullptr)
        failures.push_back(&check);
      if (supervisor_.execution().trace && conduct_.contains(id)) check.calls = conduct_.at(id).calls;
    }
    name_culprits(failures, result.checks, conduct_);
    fill_cells(result, conduct_);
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
    for (const CheckState& state : states_.all) {
      if (belongs(*state.info) && wants_more(state)) ids.push_back(state.info->id);
    }
    return ids;
  }

  /// False if there was nothing to run.
  bool run(const std::vector<std::string>& ids, const std::string& label) {
    if (ids.empty() || !can_go_on()) return false;
    const os::Stopwatch stopwatch;
    for (FinishedCheck& seen : attempt(ids)) take(std::move(seen));
    log(label, ids.size(), stopwatch);
    settle(ids);
    return true;
  }

  bool uses_peer(const std::string& id) const { return supervisor_.has_peer() && states_.at(id).info->needs_peer; }

  /// The checks that use the peer have a worker of their own, since it is locked for as long as that lives.
  std::vector<FinishedCheck> attempt(std::vector<std::string> ids) {
    const auto with_peer =
        std::stable_partition(ids.begin(), ids.end(), [&](const std::string& id) { return !uses_peer(id); });
    std::vector<FinishedCheck> seen = supervisor_.run({ids.begin(), with_peer});
    if (!supervisor_.was_cut_short())
      std::ranges::move(supervisor_.run({with_peer, ids.end()}), std::back_inserter(seen));
    if (supervisor_.was_cut_short()) {
      ids.clear();
      for (const FinishedCheck& check : seen) ids.push_back(check.id);
    }
    for (const std::string& id : ids) ++states_.at(id).attempts;
    return seen;
  }

  /// Old, new, new, old: a host that drifts, or that favours the second of two processes, then favours neither driver.
  bool run_two_pairs(std::vector<std::string> rates) {
    if (rates.empty() || !can_go_on()) return false;
    const os::Stopwatch stopwatch;
    const judge::Measurements before = assistants_.measure_old(rates);
    take_pairs(attempt(rates), before);
    reverse(rates);
    std::vector<FinishedCheck> second = attempt(rates);
    take_pairs(std::move(second), assistants_.measure_old(rates));
    log("timing, two pairs of processes", rates.size(), stopwatch);
    settle(rates);
    return true;
  }

  /// Once a rate has a pair, a sample without one is of no use.
  void take_pairs(std::vector<FinishedCheck> all, const judge::Measurements& of_old) {
    const auto is_paired = [](const Observation& seen) {
      return seen.measurement && !seen.measurement->against.empty();
    };
    for (FinishedCheck& seen : all) {
      std::optional<Observation>& so_far = states_.at(seen.id).observation;
      std::optional<model::Measurement>& measured = seen.observation.measurement;
      if (measured && of_old.contains(seen.id)) pair_with(*measured, of_old.at(seen.id));
      const bool differ = so_far && !has_failed(*so_far) && !has_failed(seen.observation) &&
                          is_paired(*so_far) != is_paired(seen.observation);
      if (differ && is_paired(*so_far)) continue;
      if (differ) so_far.reset();
      take(std::move(seen));
    }
  }

  bool run_side_by_side(std::vector<std::vector<std::string>> suites) {
    const os::Stopwatch stopwatch;
    std::vector<FinishedCheck> all = supervisor_.run_side_by_side(std::move(suites));
    std::vector<std::string> ids;
    for (FinishedCheck& seen : all) {
      ++states_.at(ids.emplace_back(seen.id)).attempts;
      take(std::move(seen));
    }
    if (!all.empty()) log("side by side", all.size(), stopwatch);
    settle(ids);
    return !all.empty();
  }

  void take(FinishedCheck seen) {
    CheckState& state = states_.at(seen.id);
    state.seconds += seen.seconds;
    if (has_failed(seen.observation)) state.failed_after = std::move(seen.after);
    if (!seen.conduct.calls.empty()) conduct_[seen.id] = std::move(seen.conduct);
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
    const std::uint64_t bytes = states_.at(id).info->bytes;
    return bytes >= kDearToSetUp ? bytes : 0;
  }

  bool runs_first(const std::string& id) const { return states_.at(id).info->runs_first; }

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
      return !assistants_.measure_old || states_.at(id).info->kind != Kind::rate;
    });
    const bool has_paired = run_two_pairs({rates, ids.end()});
    return run({ids.begin(), rates}, fmt::format("timing, process {}", ++rounds_)) || has_paired;
  }

  /// An exit is judged apart from the checks, and its failure is reported even if its check was not selected.
  void take_exit_failure() {
    if (!supervisor_.exit_failure()) return;
    static const CheckInfo exit_check = model::exit_check();
    if (!states_.index.contains(exit_check.id)) states_.add(exit_check);
    CheckState& state = states_.at(exit_check.id);
    const bool has_own_failure = state.observation && has_failed(*state.observation) &&
                                 judge_.known().excuse_for(exit_check.id, *state.observation) == nullptr;
    if (!has_own_failure) state.observation = supervisor_.exit_failure();
  }

  model::DeviceInfo device_;
  const std::vector<CheckInfo>& checks_;
  Purpose purpose_;
  const judge::Judge& judge_;
  Supervisor& supervisor_;
  Progress& progress_;
  const Assistants& assistants_;
  Haste& haste_;
  judge::Policy policy_;
  Countdown countdown_;
  CheckStates states_;
  SecondTries second_tries_{supervisor_, states_};
  ConductOfChecks conduct_;
  bool has_admitted_all_ = false;
  bool is_confirming_ = false;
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
    if (into.trait->rests_on_timing() && !more.trait->rests_on_timing()) {
      into.trait = more.trait;
    } else {
      pool(*into.trait, *more.trait);
    }
  }
  into.facts.merge(more.facts);
}

void run_checks(model::DeviceResult& result, const std::vector<CheckInfo>& checks, Purpose purpose,
                const judge::Judge& judge, Supervisor& supervisor, Progress& progress, const Assistants& assistants,
                Haste* haste) {
  Haste none;
  DeviceRun run(result.device, checks, purpose, judge, supervisor, progress, assistants,
                haste == nullptr ? none : *haste);
  run.observe();
  run.report(result);
}

}  // namespace clgate::runner
