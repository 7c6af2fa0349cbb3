#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include "memory/enqueue.hpp"

namespace clgate::memory {

/// A user event that holds commands back, and is always set in the end: by open(), at the end of its scope, or by a
/// watchdog thread. A driver may block the caller of an enqueue or a flush until then. That is no fault, but the check
/// has then seen nothing held back, and cannot pass.
/// Declare it after whatever waits for its commands on destruction.
class UserEventBlock {
 public:
  UserEventBlock();

  /// The watchdog opens it after this time.
  explicit UserEventBlock(std::chrono::milliseconds limit);

  ~UserEventBlock();

  const cl::Event& event() const { return list_.front(); }

  /// A wait list of this event alone.
  const Events* list() const { return &list_; }

  /// Turns true just before the event is set. If it is false, all that was seen so far happened while commands were
  /// held.
  bool is_open() const { return open_ && !is_kept_shut_; }

  void open();

  /// Opens it from another thread: for a check that is about to block on purpose.
  void open_in(std::chrono::milliseconds delay);

  /// Unless it is open already, no thread opens it before the end of its scope.
  void keep_shut() { is_kept_shut_ = !open_.exchange(true); }

  /// The same, for a command that must never run. If it is open already, the check ends here.
  void hold_for_good();

 private:
  void set();

  Events list_;
  std::atomic<bool> open_ = false;
  bool is_kept_shut_ = false;
  std::jthread opener_;
  std::jthread watchdog_;
  std::promise<void> lifetime_;  ///< it is destroyed before the threads are joined, which wakes the watchdog
};

/// Whether the command that `issue` enqueues with the given call, which holds it back, is refused. It is never let run,
/// since an invalid one could write beyond its buffer or fault the device. It must not block.
Assertion is_refused_unrun(const Invalid& invalid, const std::function<void(const Call&)>& issue);

cl::Event complete_event();

/// For a failure, after a query of a status that gave CL_COMPLETE too early.
std::size_t claim_not_complete();

/// Whether a call that had to wait for the block did so.
Assertion waited_for(const UserEventBlock& block);

/// Has `issue` enqueue a command behind `count` user events, sets all but the one at `held`, and sees that the command
/// waits for that one too. It is complete afterwards.
Assertion waits_for_event(const std::function<void(const Call&)>& issue, std::size_t count, std::size_t held);

/// Whether the driver uses an array of arguments after the call has returned. The command that `issue` enqueues is held
/// back until then, and is complete afterwards. The array stays as it was, and is only watched.
bool is_used_late(const std::function<void(const Call&)>& issue, Argument argument);

/// Gives a command that wrongly ignores its wait list the time to run. No verdict of "pass" depends on its length.
void let_commands_run(const cl::CommandQueue& queue);

}  // namespace clgate::memory
