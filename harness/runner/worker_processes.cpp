#include "runner/worker_processes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <list>

#include "model/failure.hpp"
#include "model/text.hpp"
#include "os/backtrace.hpp"
#include "os/error.hpp"
#include "os/limits.hpp"
#include "os/pages.hpp"
#include "os/signals.hpp"
#include "os/stopwatch.hpp"
#include "os/system.hpp"
#include "protocol/call_board.hpp"
#include "runner/drivers.hpp"
#include "runner/worker_output.hpp"

namespace clgate::runner {
namespace {

/// Each has a context on the device, and up to half a GiB of the host's memory.
constexpr int kMostSideBySide = 4;

constexpr std::chrono::milliseconds kWatchInterval{100};
constexpr double kLongestExitSeconds = 15;
constexpr double kRepeatedHangSeconds = 3;
constexpr double kBacktraceSeconds = 3;

/// What a sound driver may take, on a busy host.
constexpr double kSlowCheckSeconds = 2;
constexpr double kSlowBuildSeconds = 20;

/// A longer gap between two looks at the worker means that the job was suspended, which is no fault of the driver's.
constexpr double kLongestGapSeconds = 0.5;

/// Several times what any check needs, and low enough to leave the machine usable.
std::uint64_t memory_limit(const model::Selection& selection) {
  constexpr std::uint64_t kOrdinaryLimit = std::uint64_t{4} << 30;
  const std::uint64_t available = os::available_memory();
  return selection.exhaust_memory || selection.profile == model::Profile::deep ? available
                                                                               : std::min(available, kOrdinaryLimit);
}

/// What may have denied a check the memory, thread or file for lack of which it failed.
std::string obstacle_to(const model::Observation& seen, std::uint64_t address_space) {
  const bool is_of_build = seen.call == "clBuildProgram";
  const bool may_lack_something = is_of_build || seen.outcome == model::Outcome::broken ||
                                  model::matches_filter("CL_OUT_OF_*:*_ALLOCATION_FAILURE:*_NOT_AVAILABLE", seen.error);
  const std::string limit = may_lack_something ? os::tight_limit(address_space) : "";
  return limit.empty() && is_of_build ? os::unwritable_cache() : limit;
}

/// One worker, from its start to its end.
class WatchedWorker {
 public:
  WatchedWorker(os::Launch launch, const protocol::Job& job, const OnMessage& on_message, const Deadlines& deadlines)
      : on_message_(on_message),
        deadlines_(deadlines),
        timeout_(job.execution.timeout_seconds),
        memory_limit_(memory_limit(job.selection)) {
    const os::Descriptor nothing = os::memory_file({});
    const os::Descriptor job_file = os::memory_file(to_text(job));
    const os::Descriptor output_end = std::move(output_.writing);
    const os::Descriptor stream_end = std::move(stream_.writing);
    launch.descriptors = {{0, nothing.number()},
                          {1, output_end.number()},
                          {2, output_end.number()},
                          {protocol::kJobDescriptor, job_file.number()},
                          {protocol::kStreamDescriptor, stream_end.number()},
                          {protocol::kBoardDescriptor, board_file_.number()},
                          {protocol::kBacktraceDescriptor, backtrace_file_.number()}};
    child_.emplace(launch);
  }

  std::array<const os::Pipe*, 2> pipes() const { return {&stream_, &output_}; }

  /// Takes what the worker has sent, and ends it if it must. Absent while it runs on.
  std::optional<WorkerEnd> look(bool is_hurried, bool is_time_up) {
    count_time();
    read_output();
    read_stream();
    const std::optional<EndedBy> ended_by = child_->poll()                 ? EndedBy::itself
                                            : is_time_up && !end_.was_done ? EndedBy::deadline
                                                                           : reason_to_kill(is_time_up);
    if (!ended_by) return std::nullopt;
    end_.ended_by = *ended_by;
    end_.waited_seconds = since_message_;
    end_.call = model::clean_line(board().call());
    end_.last_call = board().last_call();
    end_.call_seconds = since_call_;
    if (*ended_by == EndedBy::deadline && !is_hurried) wait_for_backtrace();
    child_->kill(is_hurried ? std::chrono::seconds(0) : os::Child::kPatience);
    const bool dismissed = end_.was_done && !deadlines_.waits_for_exit;
    if (!dismissed) end_.ending = *child_->poll();
    if (*ended_by == EndedBy::itself) {
      while (read_stream()) {
      }
    }
    if (reader_.is_damaged()) end_.ended_by = EndedBy::garbled_stream;
    if (os::stop_signal() != 0 && !end_.is_clean()) end_.ended_by = EndedBy::stop_signal;
    if (end_.is_clean()) return end_;
    read_output();
    end_.output = printed_.tail();
    end_.log = printed_.take();
    end_.backtrace = model::clean_text(os::readable_backtrace(os::content_of(backtrace_file_)));
    end_.obstacle = obstacle_to_worker();
    return end_;
  }

 private:
  const protocol::CallBoard& board() const {
    return *reinterpret_cast<const protocol::CallBoard*>(board_pages_.bytes().data());
  }

  std::string obstacle_to_worker() const {
    constexpr std::uint64_t kLittleMemory = std::uint64_t{1} << 30;
    if (end_.ended_by == EndedBy::memory_limit && memory_limit_ < kLittleMemory)
      return fmt::format("only {} MiB of host memory is free", memory_limit_ >> 20);
    const double least_timeout = end_.call == "clBuildProgram" ? kSlowBuildSeconds : kSlowCheckSeconds;
    if (end_.ended_by == EndedBy::deadline && timeout_ < least_timeout)
      return fmt::format("--timeout {} may be too short for a sound driver", timeout_);
    if (end_.ended_by != EndedBy::itself) return "";
    if (end_.ending.signal == SIGKILL) return "the worker was killed from outside, as when the host runs out of memory";
    if (end_.ending.signal == SIGXCPU) return "the limit on processor time (ulimit -t) was reached";
    return os::tight_limit(address_space_);
  }

  void count_time() {
    const double gap = std::min(std::exchange(since_look_, {}).seconds(), kLongestGapSeconds);
    since_message_ += gap;
    since_call_ += gap;
    if (model::matches_filter("clEnqueue*:clFinish:clWaitForEvents", board().call())) end_.command_seconds += gap;
  }

  void wait_for_backtrace() {
    os::request_backtrace(child_->pid());
    for (const os::Stopwatch waiting; !child_->poll() && waiting.seconds() < kBacktraceSeconds;)
      os::wait_for_input({}, std::chrono::milliseconds(5));
  }

  void read_output() { printed_.feed(output_.read_some()); }

  /// The end of a check's output is in the pipe before its report, so one read, which takes all that a pipe holds, has
  /// it.
  std::string output_of_check() {
    if (!printed_.has_finished_check()) read_output();
    return printed_.take();
  }

  bool read_stream() {
    const std::string bytes = stream_.read_some();
    address_space_ = std::max(address_space_, os::address_space(child_->pid()));
    for (protocol::Message& message : reader_.feed(bytes)) {
      if (message.facts.empty()) since_message_ = 0;
      end_.was_done = end_.was_done || message.done;
      end_.lost_device = end_.lost_device || message.device_lost;
      end_.retired = end_.retired || message.retired;
      if (message.finished) {
        blame_environment(*message.finished, obstacle_to(*message.finished, address_space_));
        message.output = output_of_check();
      }
      on_message_(message);
    }
    return !bytes.empty() && !reader_.is_damaged();
  }

  std::optional<EndedBy> reason_to_kill(bool is_time_up) {
    if (os::stop_signal() != 0) return EndedBy::stop_signal;
    if (reader_.is_damaged()) return EndedBy::garbled_stream;
    if (end_.was_done && (!deadlines_.waits_for_exit || is_time_up)) return EndedBy::itself;
    if (since_message_ > (end_.was_done ? std::min(timeout_, kLongestExitSeconds) : timeout_)) return EndedBy::deadline;
    if (const std::uint32_t calls = board().calls(); std::exchange(calls_, calls) != calls) since_call_ = 0;
    if (since_call_ > kRepeatedHangSeconds && deadlines_.hung_calls.contains(board().call())) return EndedBy::deadline;
    end_.memory = os::resident_memory(child_->pid());
    return end_.memory > memory_limit_ ? std::optional(EndedBy::memory_limit) : std::nullopt;
  }

  const OnMessage& on_message_;
  const Deadlines& deadlines_;
  double timeout_;
  std::uint64_t memory_limit_;
  std::uint64_t address_space_ = 0;  ///< the most that the worker was seen to have
  os::Pipe stream_;
  os::Pipe output_;
  WorkerOutput printed_;
  os::Descriptor backtrace_file_ = os::memory_file({});
  os::Descriptor board_file_ = os::memory_file(std::string(sizeof(protocol::CallBoard), '\0'));
  os::Pages board_pages_ = os::Pages::shared(board_file_.number(), sizeof(protocol::CallBoard));
  std::optional<os::Child> child_;
  protocol::MessageReader reader_;
  os::Stopwatch since_look_;
  double since_message_ = 0;
  double since_call_ = 0;
  std::uint32_t calls_ = 0;
  WorkerEnd end_;
};

}  // namespace

WorkerProcesses::WorkerProcesses() : program_(os::own_executable().parent_path() / "clgate-suites") {
  if (!exists(program_))
    throw Error(fmt::format("{} is missing; it must be built or installed beside clgate", program_.string()));
}

std::map<std::string, std::string> WorkerProcesses::environment_for(const std::string& library) {
  // A folder is the only form that every loader takes.
  // Written once a driver, so that a disk which fills up during a run does not end it.
  const std::lock_guard lock(mutex_);
  if (!vendors_by_library_.contains(library)) {
    const os::Path folder = vendors_.path() / std::to_string(vendors_by_library_.size());
    os::prepare_folder(folder);
    os::write_file(folder / "driver.icd", library + '\n');
    vendors_by_library_[library] = folder;
  }
  return {{"OCL_ICD_VENDORS", vendors_by_library_[library].string() + '/'}, {"OCL_ICD_FILENAMES", ""}};
}

void WorkerProcesses::hurry(double seconds) {
  end_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(std::llround(1000 * std::min(seconds, 1e6)));
}

os::Launch WorkerProcesses::launch_for(const protocol::Job& job) {
  os::Launch launch{.program = program_, .arguments = {std::string(protocol::kWorkerFlag)}};
  if (!job.device.library.empty()) launch.environment = environment_for(job.device.library);
  // Test runners set these for their own GoogleTest programs; in a worker they would drop or repeat checks.
  for (const std::string& name : os::environment_names("GTEST_")) launch.environment[name] = "";
  launch.environment["TESTBRIDGE_TEST_ONLY"] = "";
  // A Slurm prolog has none, and PoCL needs it to find its linker.
  std::string& path = launch.environment["PATH"] = os::environment("PATH").value_or("/usr/bin:/bin");
  if (const os::Path prefix = prefix_of(job.device.library); !prefix.empty())
    path = (prefix / "bin").string() + ':' + path;
  // Its libraries also replace the system's, so that is done only for a prefix that was named.
  if (const os::Path prefix = prefix_of(job.selection.icd); !prefix.empty() && equivalent(prefix, job.selection.icd)) {
    const std::optional<std::string> others = os::environment("LD_LIBRARY_PATH");
    launch.environment["LD_LIBRARY_PATH"] = (prefix / "lib").string() + (others ? ':' + *others : "");
  }
  return launch;
}

WorkerEnd WorkerProcesses::run(const protocol::Job& job, const OnMessage& on_message, const Deadlines& deadlines) {
  WorkerEnd end;
  std::optional<Assignment> only{{job, on_message, [&](const WorkerEnd& seen) { end = seen; }}};
  run_side_by_side([&] { return std::exchange(only, std::nullopt); }, deadlines);
  return end;
}

// Checks often wait, for a callback or a destructor, so one more worker than cores keeps those busy.
std::size_t WorkerProcesses::places() const {
  const int cores = os::usable_cores();
  return end_ ? SIZE_MAX : std::min(cores > 1 ? cores + 1 : 1, kMostSideBySide);
}

void WorkerProcesses::run_side_by_side(const NextAssignment& next, const Deadlines& deadlines) {
  const std::size_t most = places();
  std::list<std::pair<Assignment, std::optional<WatchedWorker>>> running;
  while (true) {
    for (std::optional<Assignment> given; running.size() < most && (given = next());) {
      auto& [assignment, worker] = running.emplace_back(std::move(*given), std::nullopt);
      worker.emplace(launch_for(assignment.job), assignment.job, assignment.on_message, deadlines);
    }
    if (running.empty()) return;
    std::vector<const os::Pipe*> pipes;
    for (const auto& [assignment, worker] : running) std::ranges::copy(worker->pipes(), std::back_inserter(pipes));
    // A worker that has closed its pipes is about to end.
    const bool is_ending = std::ranges::any_of(pipes, [](const os::Pipe* pipe) { return !pipe->reading.is_open(); });
    os::wait_for_input(pipes, is_ending ? std::chrono::milliseconds(1) : kWatchInterval);
    const bool is_time_up = end_ && std::chrono::steady_clock::now() >= *end_;
    running.remove_if([&](auto& one) {
      const std::optional<WorkerEnd> end = one.second->look(end_.has_value(), is_time_up);
      if (end) one.first.on_end(*end);
      return end.has_value();
    });
  }
}

}  // namespace clgate::runner
