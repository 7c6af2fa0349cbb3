#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include "check/check.hpp"

namespace clgate::suites {

/// A user event that holds commands back, and is always set in the end: by open(), at the end of its scope, or by a
/// watchdog thread. A driver may block the caller of an enqueue or a flush until then, and that is no fault.
/// Declare it after whatever waits for its commands on destruction.
class Gate {
 public:
  Gate();

  /// The watchdog opens it after this time: for a check that blocks on purpose.
  explicit Gate(std::chrono::milliseconds delay);

  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate();

  const cl::Event& event() const { return list_.front(); }

  /// A wait list of this event alone.
  const Events* list() const { return &list_; }

  /// True from just before the event is set. So whatever was seen before a false answer happened behind a shut gate.
  bool is_open() const { return open_; }

  void open();

 private:
  Events list_;
  std::atomic<bool> open_ = false;
  bool watches_for_blocking_ = false;
  std::promise<void> dismissed_;
  std::thread watchdog_;
};

/// Gives a command that wrongly ignores a gate the time to run. No verdict of "pass" depends on its length.
void let_commands_run(const cl::CommandQueue& queue);

}  // namespace clgate::suites
