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

  UserEventBlock(const UserEventBlock&) = delete;
  UserEventBlock& operator=(const UserEventBlock&) = delete;
  ~UserEventBlock();

  const cl::Event& event() const { return list_.front(); }

  /// A wait list of this event alone.
  const Events* list() const { return &list_; }

  /// True from just before the event is set. So whatever was seen before a false answer happened while it still held.
  bool is_open() const { return open_; }

  void open();

  /// Opens it from another thread: for a check that is about to block on purpose.
  void open_in(std::chrono::milliseconds delay);

 private:
  void set();

  Events list_;
  std::atomic<bool> open_ = false;
  std::promise<void> dismissed_;
  std::thread watchdog_;
  std::thread opener_;
};

/// Whether the command that `issue` enqueues with the given call, which holds it back, is refused. It is never let run,
/// since an invalid one could write beyond its buffer or fault the device. It must not block.
Finding is_refused_unrun(const Invalid& invalid, const std::function<void(const Call&)>& issue);

/// Gives a command that wrongly ignores its wait list the time to run. No verdict of "pass" depends on its length.
void let_commands_run(const cl::CommandQueue& queue);

}  // namespace clgate::memory
