#pragma once

// The state behind recording.hpp.

#include <algorithm>
#include <mutex>
#include <set>
#include <thread>

#include "device/recorded_call.hpp"
#include "os/stopwatch.hpp"

namespace clgate::device {

inline constexpr std::size_t kMostSteps = 40000;

/// Host memory is made by the steps below this number, at the top of the script. The others leave gaps between them,
/// for a claim behind a call and for a setting of an event before one.
inline constexpr std::size_t kFirstStep = kMostSteps;
inline constexpr std::size_t kGap = 64;

/// Keeps a script's view of the objects, commands and memory of a check. All of it is used under `mutex`.
struct Recorder {
  /// A command that is not known to be complete.
  struct Pending {
    std::size_t step;
    std::string queue;
    std::vector<std::string> events;  ///< those that it waits for, and its own
  };

  struct Copy {
    Extent extent;
    std::uint64_t original;
    model::Layout layout;
    model::Triple box;
  };

  std::size_t add(script::Step step) {
    if (last_number >= kFirstStep + kGap * kMostSteps) return last_number;
    if (step.number == 0) step.number = last_number += kGap;
    if (last_number >= kFirstStep + kGap * kMostSteps)
      step = {
          .number = last_number, .role = script::Role::claim, .function = "none", .flaw = "it makes too many calls"};
    send(step);
    return step.number;
  }

  std::string allocate(Extent extent) {
    std::string name = variables.make("host");
    const std::vector arguments{script::number(extent.size), script::number(extent.start % 4096)};
    if (++allocations < kFirstStep) add({allocations, script::Role::make, "host_memory", arguments, name});
    return name;
  }

  /// Ends the loans of the commands up to this step on the queue, and of those that they waited for.
  void complete(const std::string& queue, std::size_t last) {
    const auto done = std::stable_partition(pending.begin(), pending.end(), [&](const Pending& command) {
      return command.queue != queue || command.step > last;
    });
    const std::vector<Pending> commands(done, pending.end());
    pending.erase(done, pending.end());
    for (const Pending& command : commands) {
      memory.end_loans_of(command.step);
      for (const std::string& event : command.events) complete(event);
    }
  }

  void complete(const std::string& event) {
    if (const auto origin = origins.extract(event)) complete(origin.mapped().queue, origin.mapped().step);
  }

  /// The calls that poll make one step.
  bool repeats_previous(const script::Step& step) const {
    const auto same_start = [&](std::size_t count) {
      return std::ranges::equal(std::span(step.arguments).first(count), std::span(previous.arguments).first(count));
    };
    return previous.number == last_number && step.function == previous.function &&
           (step.role == script::Role::query || step.role == script::Role::wait || previous_gave_null) &&
           same_start(std::min<std::size_t>(step.arguments.size(), 2));
  }

  void move_to_page(script::Step& step, std::span<const RawArgument> arguments);
  void enqueue(const RecordedCall& call);
  void take_results(RecordedCall& call, std::uint64_t returned);
  void take_map(const RecordedCall& call, std::uint64_t returned);

  std::function<void(const script::Step&)> send;
  std::mutex mutex;
  Variables variables;
  RecordedMemory memory{[this](Extent extent) { return allocate(extent); },
                        [this](script::Step step) { add(std::move(step)); }};
  std::size_t allocations = 0;
  std::size_t last_number = kFirstStep;
  std::size_t settings = 0;
  script::Step previous;
  bool previous_gave_null = false;
  os::Stopwatch since_call;
  std::map<std::size_t, std::pair<RecordedCall, std::thread::id>> in_progress;
  std::map<std::string, script::Step>
      last_of_function;  ///< in lower case, since the bindings spell some in their own way
  std::map<std::thread::id, script::Step> last_query;
  std::map<std::uint64_t, std::string> answers;
  std::map<std::string, std::vector<Extent>> reach;  ///< by variable: the host memory that a command on it can change
  std::map<std::string, std::string> queue_of_commands;
  std::map<std::string, int> references;
  std::vector<Pending> pending;
  std::map<std::string, Pending> origins;  ///< by event
  std::set<std::string> set_later;
  std::map<const void*, std::string> counters;  ///< by the group of objects, or the user data of a callback
  std::vector<Copy> copies;
  Extent lent_page;
  std::string page;  ///< its variable
};

/// Whether this thread is making a call that the check knows to be invalid.
bool is_refusal_wanted();

/// Never destroyed: the driver may be called until the very end of the process.
inline Recorder* the_recorder = nullptr;

/// Runs `work` on the recorder, if there is one.
template <class Work>
auto with_recorder(const Work& work) {
  using Returned = std::invoke_result_t<Work, Recorder&>;
  if (!is_recording) return Returned();
  const std::lock_guard lock(the_recorder->mutex);
  return work(*the_recorder);
}

}  // namespace clgate::device
