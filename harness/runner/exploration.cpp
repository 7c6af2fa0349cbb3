#include "runner/exploration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/text.hpp"
#include "os/stopwatch.hpp"
#include "protocol/sequence_job.hpp"
#include "report/causes.hpp"
#include "runner/catalogue.hpp"
#include "runner/host_run.hpp"
#include "runner/probes.hpp"
#include "runner/reproducers.hpp"

namespace clgate::runner {
namespace {

using model::CheckInfo;
using model::CheckResult;
using model::Outcome;

/// Enough to make a worker's start a small part of its time.
constexpr std::size_t kCasesOfOneWorker = 8;
constexpr double kSecondsBetweenLogLines = 10;

struct Count {
  std::uint64_t sequences = 0;
  std::uint64_t commands = 0;
  double seconds = 0;
};

class Search {
 public:
  Search(const LockedDevice& locked, double minutes) : locked_(locked), job_(locked.job), seconds_(60 * minutes) {}

  void run(std::vector<CheckInfo> checks) {
    // Cases of one and of two devices take turns, so that a short search has both.
    std::ranges::stable_sort(checks, {}, [](const CheckInfo& check) {
      return std::pair(model::case_of(check.id).size(), model::case_of(check.id));
    });
    if (!job_.peer) std::erase_if(checks, [](const CheckInfo& check) { return check.needs_peer; });
    Supervisor of_probes(locked_.workers, job_, locked_.judge, locked_.progress, locked_.logs);
    Probes probes(of_probes, locked_.judge.known(), locked_.catalogue);
    probes.run_before(checks);
    locked_.result.probes = probes.seen();
    if (of_probes.trouble()) return locked_.result.problems.push_back(*of_probes.trouble());
    job_ = of_probes.job_for({});
    job_.inputs[protocol::kStopAtInput] = fmt::format("{}", protocol::steady_seconds() + seconds_);
    stopwatch_ = {};
    left_out_ = left_out_for(job_, 1);
    if (!left_out_.empty())
      locked_.progress.say(fmt::format("  left out for this driver: {}", fmt::join(left_out_, ", ")));
    while (run_seed(checks)) ++job_.execution.seed;
    locked_.progress.say(status());
    add_passes();
    if (exit_) locked_.result.checks.push_back(*exit_);
  }

 private:
  /// False when the search is over.
  bool run_seed(const std::vector<CheckInfo>& checks) {
    Supervisor supervisor(locked_.workers, job_, locked_.judge, locked_.progress, locked_.logs);
    for (std::size_t first = 0; first < checks.size(); first += kCasesOfOneWorker) {
      std::vector<std::string> ids(std::min(kCasesOfOneWorker, checks.size() - first));
      for (std::size_t index = 0; index < ids.size(); ++index) ids[index] = checks[first + index].id;
      for (const FinishedCheck& seen : supervisor.run(ids))
        take(*std::ranges::find(checks, seen.id, &CheckInfo::id), seen);
      if (supervisor.exit_failure()) take_exit_failure(*supervisor.exit_failure());
      if (supervisor.trouble()) locked_.result.problems.push_back(*supervisor.trouble());
      if (supervisor.trouble() || !supervisor.can_go_on() || stopwatch_.seconds() >= seconds_) return false;
      show_progress();
    }
    return true;
  }

  CheckResult judged(CheckResult check) const {
    check.judgement = locked_.judge.judge(check.info, check.observation);
    model::Options with_this_seed = locked_.options;
    with_this_seed.execution = job_.execution;
    with_this_seed.judging.strict = true;
    report::put_into_words(check, with_this_seed, job_.device);
    return check;
  }

  void take(const CheckInfo& info, const FinishedCheck& seen) {
    const std::string family(model::family_of(info.id));
    if (seen.observation.outcome == Outcome::completed) {
      auto& [first, count] = passed_.try_emplace(family, info, Count{}).first->second;
      for (Count* sum : {&count, &total_}) {
        sum->sequences += std::stoull(seen.observation.facts.at(protocol::kSequencesFact));
        sum->commands += std::stoull(seen.observation.facts.at(protocol::kCommandsFact));
        sum->seconds += seen.seconds;
      }
      return;
    }
    CheckResult check{
        .info = info, .observation = seen.observation, .seconds = model::round_to_digits(seen.seconds, 3)};
    const bool is_new = locked_.reproducers.explain(check, job_);
    check = judged(std::move(check));
    const bool is_failure = is_red(check.judgement.verdict);
    failed_cases_ += is_failure ? 1 : 0;
    if (!is_new) return;
    if (check.reproducer.empty() && !reasons_.insert(check.judgement.reason).second) return;
    if (is_failure) {
      ++distinct_failures_;
      locked_.progress.say(fmt::format("  found: {}", check.judgement.reason));
    }
    // One case can fail under several seeds, and results have each id once.
    if (std::ranges::any_of(locked_.result.checks, [&](const CheckResult& other) { return other.info.id == info.id; }))
      check.info.id += fmt::format("_Seed{}", job_.execution.seed);
    locked_.result.checks.push_back(std::move(check));
  }

  /// One failed exit is reported: the first that is red, if any is.
  void take_exit_failure(const model::Observation& failure) {
    if (exit_ && is_red(exit_->judgement.verdict)) return;
    exit_ = judged({model::exit_check(), failure});
  }

  void add_passes() {
    for (auto& [family, passed] : passed_) {
      auto& [info, count] = passed;
      if (count.sequences == 0) continue;
      info.id = family;
      const std::string detail =
          fmt::format("{} commands in {} sequences of seeds {} to {} matched the model{}{}", count.commands,
                      count.sequences, locked_.job.execution.seed, job_.execution.seed,
                      left_out_.empty() ? "" : "; left out: ", fmt::join(left_out_, ", "));
      locked_.result.checks.push_back(
          {info, {.detail = detail}, {.message = detail}, model::round_to_digits(count.seconds, 3)});
    }
  }

  std::string status() const {
    return fmt::format("  {:.0f} of {:.0f} s, seed {}: {} sequences of {} commands passed, {} in {}",
                       stopwatch_.seconds(), seconds_, job_.execution.seed, total_.sequences, total_.commands,
                       model::count_of(distinct_failures_, "distinct failure", "distinct failures"),
                       model::count_of(failed_cases_, "failed case", "failed cases"));
  }

  void show_progress() {
    if (since_log_.seconds() < kSecondsBetweenLogLines) return;
    since_log_ = {};
    locked_.progress.say(status());
  }

  const LockedDevice& locked_;
  protocol::Job job_;
  double seconds_;
  std::set<std::string> left_out_;
  os::Stopwatch stopwatch_;
  os::Stopwatch since_log_;
  std::map<std::string, std::pair<CheckInfo, Count>> passed_;  ///< by family
  std::set<std::string> reasons_;                              ///< of the results that have no reproducer
  std::optional<CheckResult> exit_;
  Count total_;
  std::size_t failed_cases_ = 0;
  std::size_t distinct_failures_ = 0;
};

}  // namespace

model::HostRun explore_host(Workers& workers, const model::Options& options, double minutes, const os::Path& out) {
  model::Options all_cases = options;
  all_cases.selection.filter = model::kSequenceSuite;
  all_cases.selection.profile = model::Profile::deep;
  Progress progress;
  return run_host(workers, progress, all_cases, Purpose::gate, out,
                  [&](const LockedDevice& locked) { Search(locked, minutes).run(locked.checks); });
}

}  // namespace clgate::runner
