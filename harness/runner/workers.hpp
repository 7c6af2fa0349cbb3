#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "os/process.hpp"
#include "protocol/call.hpp"
#include "protocol/messages.hpp"

namespace clgate::runner {

/// What ended a worker. In all but the first case, clgate killed it.
enum class EndedBy { itself, deadline, memory_limit, garbled_stream, stop_signal };

struct WorkerEnd {
  EndedBy ended_by = EndedBy::itself;
  os::Ending ending;
  bool was_done = false;  ///< it had finished its job, and only the exit was left
  bool lost_device = false;
  bool retired = false;
  std::string obstacle;  ///< what in the environment, and not in the driver, may have ended it
  std::string call;      ///< the OpenCL call in progress
  protocol::Call last_call;
  std::string output;  ///< the end of what it and the driver printed
  std::string log;     ///< all of that since its last finished check
  std::string backtrace;
  double waited_seconds = 0;
  double call_seconds = 0;     ///< since the last call began
  double command_seconds = 0;  ///< about how long it has spent in commands and in waiting for them
  std::uint64_t memory = 0;

  bool is_cut_short() const { return ended_by == EndedBy::deadline || ended_by == EndedBy::stop_signal; }
  bool is_clean() const { return ended_by == EndedBy::itself && was_done && ending.is_clean(); }
};

/// The crash or hang as an observation: what happened, in which call, and the end of the driver's output.
model::Observation observation_of(const WorkerEnd& end);

/// What was printed before the crash or hang, and the backtrace.
std::string log_of(const WorkerEnd& end);

/// Marks a failure as perhaps not the driver's, unless `obstacle` is empty.
void blame_environment(model::Observation& failure, const std::string& obstacle);

/// When a worker is killed sooner than its job's timeout says.
struct Deadlines {
  bool waits_for_exit = false;       ///< else the worker is killed once it is done
  std::set<std::string> hung_calls;  ///< calls that have hung before get a short deadline
};

using OnMessage = std::function<void(protocol::Message&)>;

/// A job for one of the workers that run side by side.
struct Assignment {
  protocol::Job job;
  OnMessage on_message;
  std::function<void(const WorkerEnd&)> on_end;
};
using NextAssignment = std::function<std::optional<Assignment>()>;

/// Runs workers, each of which sees a single driver.
class Workers {
 public:
  virtual ~Workers() = default;

  /// Returns when the worker has ended. Each message restarts the deadline of job.execution.timeout_seconds, except
  /// facts. `on_message` may change `deadlines`.
  virtual WorkerEnd run(const protocol::Job& job, const OnMessage& on_message, const Deadlines& deadlines) = 0;

  /// How many may run at once.
  virtual std::size_t places() const = 0;

  /// Asks `next` for work whenever a place is free, and returns when it has none and every worker has ended.
  virtual void run_side_by_side(const NextAssignment& next, const Deadlines& deadlines) = 0;
};

}  // namespace clgate::runner
