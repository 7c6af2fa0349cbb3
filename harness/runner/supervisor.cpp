#include "runner/supervisor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "model/failure.hpp"
#include "model/text.hpp"
#include "os/error.hpp"
#include "os/signals.hpp"

namespace clgate::runner {
namespace {

constexpr int kMostHangsOfOneCheck = 3;
constexpr int kMostHangs = 20;
constexpr double kLongestProbeSeconds = 20;

/// A fault that spoils the data of thousands of checks is not worth a process for each.
constexpr int kMostFreshWorkers = 200;

}  // namespace

Supervisor::Supervisor(Workers& workers, protocol::Job job, const judge::Judge& judge, Progress& progress, Logs& logs,
                       DeviceJournal* journal)
    : workers_(workers), job_(std::move(job)), judge_(judge), progress_(progress), logs_(logs), journal_(journal) {
  if (journal_ == nullptr) return;
  for (const model::CheckResult& check : journal_->earlier())
    earlier_.push_back({check.info.id, check.observation, check.seconds});
}

bool Supervisor::can_go_on() const { return !given_up_ && os::stop_signal() == 0; }

std::vector<FinishedCheck> Supervisor::run(std::vector<std::string> ids) {
  std::vector<FinishedCheck> seen;
  for (is_cut_short_ = false; can_go_on() && !is_cut_short_;) {
    const auto keeps_hanging = [&](const std::string& id) {
      const auto hangs = hangs_by_family_.find(model::family_of(id));
      return hangs != hangs_by_family_.end() && hangs->second >= kMostHangsOfOneCheck;
    };
    if (std::erase_if(ids, keeps_hanging) > 0) {
      trouble_ = {"Run.Hangs", model::Verdict::error,
                  fmt::format("after {} hangs of one check, its other cases were left out", kMostHangsOfOneCheck)};
    }
    if (ids.empty()) break;
    // If one of these locks the machine up again, the journal then says exactly which.
    const auto suspect =
        std::ranges::find_if(ids, [&](const auto& id) { return journal_ != nullptr && journal_->is_suspect(id); });
    Batch batch{{ids.begin(), std::max(suspect, ids.begin() + 1)}};
    const WorkerEnd end = workers_.run(
        begin(batch), [&](protocol::Message& message) { take_message(batch, message); }, deadlines_);
    ids.erase(ids.begin(), ids.begin() + static_cast<std::ptrdiff_t>(take_end(batch, end)));
    if (journal_ != nullptr) journal_->end(batch.worker);
    std::ranges::move(batch.seen, std::back_inserter(seen));
  }
  return seen;
}

std::vector<FinishedCheck> Supervisor::run_with(const model::Execution& execution, const std::string& id) {
  const model::Execution usual = std::exchange(job_.execution, execution);
  std::vector<FinishedCheck> seen = run({id});
  job_.execution = usual;
  return seen;
}

std::vector<FinishedCheck> Supervisor::run_side_by_side(std::vector<std::vector<std::string>> groups) {
  std::vector<FinishedCheck> seen;
  is_cut_short_ = false;
  if (workers_.places() < 2 || groups.size() < 2 || was_disturbed_ || (journal_ != nullptr && journal_->has_suspects()))
    return seen;
  std::ranges::stable_sort(groups, {}, &std::vector<std::string>::size);  // the longest is taken first
  const auto finish = [&](Batch& batch, const WorkerEnd& end) {
    auto& own = batch.seen;
    // A card in an exclusive mode gives no context to a second process.
    const bool was_shut_out = end.lost_device && !own.empty() && own.back().observation.call == "clCreateContext";
    if (was_disturbed_ || was_shut_out) {
      const auto late = own.begin() + static_cast<std::ptrdiff_t>(was_shut_out ? 0 : batch.seen_undisturbed);
      own.erase(
          std::remove_if(late, own.end(), [](const FinishedCheck& check) { return has_failed(check.observation); }),
          own.end());
      was_disturbed_ = true;
    } else {
      const int hangs_before = hangs_;
      const auto dealt_with = static_cast<std::ptrdiff_t>(take_end(batch, end));
      if (dealt_with < std::ssize(batch.ids)) groups.emplace_back(batch.ids.begin() + dealt_with, batch.ids.end());
      was_disturbed_ = (end.lost_device && !own.empty()) || hangs_ > hangs_before;
      if (was_disturbed_) own.back().observation.detail += "\nother suites were running on the device too";
    }
    if (journal_ != nullptr) journal_->end(batch.worker);
    std::ranges::move(own, std::back_inserter(seen));
  };
  const auto next = [&]() -> std::optional<Assignment> {
    if (groups.empty() || was_disturbed_ || is_cut_short_ || !can_go_on()) return std::nullopt;
    const auto batch = std::make_shared<Batch>(Batch{std::move(groups.back())});
    groups.pop_back();
    return Assignment{begin(*batch),
                      [&, batch](protocol::Message& message) {
                        take_message(*batch, message);
                        if (!was_disturbed_) batch->seen_undisturbed = batch->seen.size();
                      },
                      [&finish, batch](const WorkerEnd& end) { finish(*batch, end); }};
  };
  workers_.run_side_by_side(next, deadlines_);
  return seen;
}

void Supervisor::add_finished(Batch& batch, FinishedCheck check) {
  if (journal_ != nullptr) journal_->finished(batch.worker, check.id, check.observation, check.seconds);
  if (has_failed(check.observation)) check.after.assign(batch.ids.begin(), batch.ids.begin() + std::ssize(batch.seen));
  if (check.observation.wrong_bytes) ++checks_with_wrong_data_;
  if (on_finished && on_finished(check)) is_cut_short_ = true;
  batch.seen.push_back(std::move(check));
}

protocol::Job Supervisor::job_for(const std::vector<std::string>& ids) const {
  protocol::Job job = job_;
  job.checks = ids;
  job.precautions = judge_.known().precautions_for(ids);
  job.precautions.ends_after_wrong_data = checks_with_wrong_data_ < kMostFreshWorkers;
  return job;
}

protocol::Job Supervisor::begin(Batch& batch) {
  if (journal_ != nullptr) batch.worker = journal_->begin(batch.ids);
  protocol::Job job = job_for(batch.ids);
  const judge::KnownFailures& known = judge_.known();
  for (const std::string& id : batch.ids) {
    if (job.execution.trace || known.saw_pass(id) || known.listed_for(id).empty()) job.backtraces.insert(id);
  }
  return job;
}

void Supervisor::take_message(Batch& batch, protocol::Message& message) {
  auto& [ids, seen, facts, met, stopwatch, undisturbed, worker] = batch;
  if (!message.started.empty()) {
    if (seen.size() == ids.size() || message.started != ids[seen.size()])
      throw Error(fmt::format("a worker ran {} out of turn", model::clean_line(message.started)));
    if (journal_ != nullptr) journal_->running(worker, message.started);
    stopwatch = {};
    facts.clear();
    met.clear();
    progress_.show(message.started);
  }
  for (const auto& [name, value] : message.facts) facts[name] = value;
  if (!message.met.empty()) met.insert(message.met);
  if (!message.finished || seen.size() == ids.size()) return;
  logs_.keep(ids[seen.size()], *message.finished, std::move(message.output), job_.execution.trace);
  add_finished(batch, {ids[seen.size()],
                       std::move(*message.finished),
                       stopwatch.seconds(),
                       {std::move(message.calls), std::move(message.uses)}});
}

std::size_t Supervisor::take_end(Batch& batch, const WorkerEnd& end) {
  auto& [ids, seen, facts, met, stopwatch, undisturbed, worker] = batch;
  const std::size_t finished = seen.size();
  if (end.ended_by == EndedBy::stop_signal || (end.is_clean() && finished == ids.size())) return ids.size();
  if (end.retired && finished > 0) return finished;
  if (end.lost_device && finished > 0) {
    seen.back().observation.lost_device = true;
    check_health(seen.back());
    return finished;
  }
  model::Observation failure = observation_of(end);
  if (finished == ids.size()) {
    // Later workers are still watched to their exit if this is a known crash, since it must not hide a new one.
    // Otherwise they are killed once they are done, which saves each of them a deadline.
    const bool is_known = judge_.known().excuse_for(std::string(model::kExitCheck), failure) != nullptr;
    if (!exit_failure_ || (!is_known && deadlines_.waits_for_exit)) {
      exit_failure_ = failure;
      logs_.keep(std::string(model::kExitCheck), failure, log_of(end), false);
    }
    if (!is_known || end.ended_by == EndedBy::deadline) deadlines_.waits_for_exit = false;
    return finished;
  }

  failure.facts = facts;
  failure.met = met;
  logs_.keep(ids[finished], failure, log_of(end), job_.execution.trace);
  add_finished(batch, {ids[finished], failure, stopwatch.seconds()});
  progress_.log(fmt::format("{}: {}", ids[finished], failure.signature));
  if (end.ended_by == EndedBy::deadline) count_hang(seen.back(), end);
  // A crash in a worker's first check may be the device's doing; the same crash again needs no second probe.
  if (end.ended_by == EndedBy::deadline || (finished == 0 && probed_crashes_.insert(failure.signature).second))
    check_health(seen.back());
  return finished + 1;
}

void Supervisor::count_hang(const FinishedCheck& hung, const WorkerEnd& end) {
  if (judge_.known().excuse_for(hung.id, hung.observation) != nullptr) return;
  if (!end.call.empty()) deadlines_.hung_calls.insert(end.call);
  ++hangs_by_family_[std::string(model::family_of(hung.id))];
  if (++hangs_ == kMostHangs)
    give_up("Run.Hangs", fmt::format("the run on this device was stopped after {} hangs", kMostHangs));
}

void Supervisor::check_health(FinishedCheck& after) {
  protocol::Job job{
      .task = protocol::Task::probe, .selection = job_.selection, .execution = job_.execution, .device = job_.device};
  job.execution.timeout_seconds = std::min(job.execution.timeout_seconds, kLongestProbeSeconds);
  const WorkerEnd end = workers_.run(job, [](protocol::Message&) {}, {});
  if (end.was_done || end.ended_by == EndedBy::stop_signal) return;
  if (!end.obstacle.empty()) throw Error("the device cannot be used: " + observation_of(end).detail);
  after.observation.lost_device = true;
  give_up("Run.DeviceHealth",
          fmt::format("the device is gone: after {}, a health probe in a fresh process failed too\n{}", after.id,
                      observation_of(end).detail));
}

void Supervisor::give_up(const std::string& id, const std::string& message) {
  given_up_ = true;
  trouble_ = {id, model::Verdict::error, message};
}

}  // namespace clgate::runner
