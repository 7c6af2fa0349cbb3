#pragma once

#include <csignal>
#include <map>
#include <string>
#include <vector>

#include "runner/workers.hpp"

namespace clgate::runner {

/// What a worker does when it comes to a check.
struct Step {
  model::Observation seen;
  std::optional<WorkerEnd> death;  ///< in place of finishing the check
  bool loses_device = false;
  bool retires = false;
};

inline WorkerEnd crash_in(const std::string& call) { return {.ending = {.signal = SIGSEGV}, .call = call}; }
inline WorkerEnd hang_in(const std::string& call) { return {.ended_by = EndedBy::deadline, .call = call}; }

/// Workers that follow a script, with no process, driver or clock, and that remember what they were asked.
class FakeWorkers : public Workers {
 public:
  /// By the id of a check, a step for each time that it is run. The last step repeats, and other checks pass.
  std::map<std::string, std::vector<Step>> script;
  WorkerEnd exit;  ///< of a worker that has done its checks, if anyone waits for it
  WorkerEnd probe{.was_done = true};

  std::vector<std::vector<std::string>> jobs;  ///< the checks that each worker was given
  std::vector<Deadlines> deadlines;            ///< and its deadlines
  int probes = 0;
  std::size_t room = 1;
  std::vector<std::size_t> at_once;  ///< how many workers ran together, each time that some did

  std::size_t places() const override { return room; }

  /// Fills the places, and lets those workers end in the order of their start.
  void run_side_by_side(const NextAssignment& next, const Deadlines& given) override {
    while (true) {
      std::vector<Assignment> running;
      for (std::optional<Assignment> one; running.size() < room && (one = next());) running.push_back(*one);
      if (running.empty()) return;
      at_once.push_back(running.size());
      for (const Assignment& one : running) one.on_end(run(one.job, one.on_message, given));
    }
  }

  WorkerEnd run(const protocol::Job& job, const OnMessage& on_message, const Deadlines& given) override {
    if (job.task == protocol::Task::probe) {
      ++probes;
      return probe;
    }
    jobs.push_back(job.checks);
    deadlines.push_back(given);
    const auto send = [&](protocol::Message message) { on_message(message); };
    for (const std::string& id : job.checks) {
      const Step step = next_step(id);
      send({.started = id});
      send({.facts = step.seen.facts});
      if (step.death) return *step.death;
      send({.finished = step.seen});
      if (step.loses_device || step.retires) return {.lost_device = step.loses_device, .retired = step.retires};
    }
    WorkerEnd end = given.waits_for_exit ? exit : WorkerEnd();
    end.was_done = true;
    return end;
  }

 private:
  Step next_step(const std::string& id) {
    const auto steps = script.find(id);
    if (steps == script.end()) return {};
    return steps->second.at(std::min(runs_[id]++, steps->second.size() - 1));
  }

  std::map<std::string, std::size_t> runs_;
};

}  // namespace clgate::runner
