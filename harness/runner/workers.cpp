#include "runner/workers.hpp"

#include <fmt/format.h>

#include <utility>

#include "model/text.hpp"
#include "os/backtrace.hpp"

namespace clgate::runner {
namespace {

/// The signature, and the same for people.
std::pair<std::string, std::string> what_happened(const WorkerEnd& end) {
  switch (end.ended_by) {
    case EndedBy::deadline: return {"hang", fmt::format("hung, and was killed after {:.0f} s,", end.waited_seconds)};
    case EndedBy::memory_limit:
      return {"runaway memory", fmt::format("ran away with {} MiB of memory, and was killed,", end.memory >> 20)};
    case EndedBy::garbled_stream: return {"garbled stream", "wrote something into the result stream that is no result"};
    case EndedBy::stop_signal: return {"stopped", "was stopped"};
    case EndedBy::itself: break;
  }
  if (end.ending.signal == 0)
    return {fmt::format("exit {}", end.ending.status), fmt::format("exited with status {}", end.ending.status)};
  const std::string signal = os::signal_name(end.ending.signal);
  return {signal, "crashed with " + signal};
}

}  // namespace

void blame_environment(model::Observation& failure, const std::string& obstacle) {
  if (obstacle.empty()) return;
  failure.external = true;
  failure.detail.insert(0, obstacle + '\n');
}

std::string log_of(const WorkerEnd& end) {
  return end.backtrace.empty() ? end.log : fmt::format("{}\n[clgate] backtrace\n{}", end.log, end.backtrace);
}

model::Observation observation_of(const WorkerEnd& end) {
  const auto [signature, words] = what_happened(end);
  std::string place = end.call.empty() ? "outside any OpenCL call" : "in " + end.call;
  if (end.was_done) place = end.call.empty() ? "at process exit" : place + " at process exit";
  std::string detail = fmt::format("the worker {} {}", words, place);
  const std::string last = model::clean_line(end.last_call.name());
  if (end.call.empty() && !end.was_done && !last.empty()) detail += "; the last was " + last;
  if (end.last_call.count > 0 && !(end.call.empty() && end.was_done))
    detail += '\n' + describe(end.last_call, protocol::Detail::brief);
  const std::vector<std::string> frames = os::innermost_frames(end.backtrace);
  if (!frames.empty()) detail += "\nbacktrace:";
  for (const std::string& frame : frames) detail += '\n' + model::clip(frame, 300);
  if (!end.output.empty()) detail += "\nthe end of its output:\n" + end.output;
  model::Observation failure{model::Outcome::broken, detail, fmt::format("{} {}", signature, place)};
  failure.symptom = end.ended_by == EndedBy::deadline ? model::Symptom::hang : model::Symptom::crash;
  failure.call = end.call;
  blame_environment(failure, end.obstacle);
  return failure;
}

}  // namespace clgate::runner
