#include "runner/supervisor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/text.hpp"
#include "os/error.hpp"
#include "os/signals.hpp"
#include "os/stopwatch.hpp"

namespace clgate::runner {
namespace {

constexpr int kMostHangsOfOneCheck = 3;
constexpr int kMostHangs = 20;
constexpr double kLongestProbeSeconds = 20;

}  // namespace

Supervisor::Supervisor(Workers& workers, protocol::Job job, const judge::Judge& judge, Progress& progress)
    : workers_(workers), job_(std::move(job)), judge_(judge), progress_(progress) {}

bool Supervisor::can_go_on() const { return !given_up_ && os::stop_signal() == 0; }

std::vector<FinishedCheck> Supervisor::run(std::vector<std::string> ids) {
  std::vector<FinishedCheck> seen;
  while (can_go_on()) {
    const auto keeps_hanging = [&](const std::string& id) {
      const auto hangs = hangs_by_family_.find(model::family_of(id));
      return hangs != hangs_by_family_.end() && hangs->second >= kMostHangsOfOneCheck;
    };
    if (std::erase_if(ids, keeps_hanging) > 0) {
      trouble_ = {"Run.Hangs", model::Verdict::error,
                  fmt::format("after {} hangs of one check, its other cases were left out", kMostHangsOfOneCheck)};
    }
    if (ids.empty()) break;
    ids.erase(ids.begin(), ids.begin() + static_cast<std::ptrdiff_t>(run_worker(ids, seen)));
  }
  return seen;
}

std::size_t Supervisor::run_worker(const std::vector<std::string>& ids, std::vector<FinishedCheck>& seen) {
  job_.checks = ids;
  std::size_t finished = 0;
  std::map<std::string, std::string> facts;
  os::Stopwatch stopwatch;
  const auto on_message = [&](protocol::Message& message) {
    if (!message.started.empty()) {
      if (finished == ids.size() || message.started != ids[finished])
        throw Error(fmt::format("a worker ran {} out of turn", model::clean_line(message.started)));
      stopwatch = {};
      facts.clear();
      progress_.show(fmt::format("{}/{} {}", finished + 1, ids.size(), message.started));
    }
    for (const auto& [name, value] : message.facts) facts[name] = value;
    if (message.finished && finished < ids.size())
      seen.push_back({ids[finished++], std::move(*message.finished), stopwatch.seconds(), std::move(message.calls)});
  };
  const WorkerEnd end = workers_.run(job_, on_message, deadlines_);

  if (end.fate == Fate::stopped || (end.is_clean() && finished == ids.size())) return ids.size();
  if (end.retired && finished > 0) return finished;
  if (end.lost_device && finished > 0) {
    seen.back().observation.lost_device = true;
    check_health(seen.back());
    return finished;
  }
  model::Observation failure = observation_of(end);
  if (finished == ids.size()) {
    // A known one must not hide another. Else once is enough, and a hang there would cost every worker its deadline.
    const bool is_known = judge_.known().excuse_for(std::string(model::kExitCheck), failure).has_value();
    if (!exit_failure_ || (!is_known && deadlines_.waits_for_exit)) exit_failure_ = failure;
    if (!is_known || end.fate == Fate::hung) deadlines_.waits_for_exit = false;
    return finished;
  }

  failure.facts = facts;
  seen.push_back({ids[finished], failure, stopwatch.seconds()});
  const std::string news = fmt::format("{}: {}", ids[finished], failure.signature);
  judge_.known().excuse_for(ids[finished], failure) ? progress_.log(news) : progress_.say(news);
  if (end.fate == Fate::hung) count_hang(seen.back(), end);
  // A crash in a worker's first check may be the device's doing; the same crash again needs no second probe.
  if (end.fate == Fate::hung || (finished == 0 && probed_crashes_.insert(failure.signature).second))
    check_health(seen.back());
  return finished + 1;
}

void Supervisor::count_hang(const FinishedCheck& hung, const WorkerEnd& end) {
  if (judge_.known().excuse_for(hung.id, hung.observation)) return;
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
  if (end.was_done || end.fate == Fate::stopped) return;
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
