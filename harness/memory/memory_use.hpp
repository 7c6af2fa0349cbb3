#pragma once

// Evidence of when a driver takes memory and gives it back.

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "host/memory_counters.hpp"
#include "memory/enqueue.hpp"

namespace clgate::memory {

/// The best counter of the device's memory, where there is one, and then the process's resident set.
std::vector<host::MemoryCounter> usage_counters();

/// Whether one of them shows the memory that the device uses.
bool has_device_counter();

/// Ends the check as inconclusive, since no counter saw a buffer.
[[noreturn]] void end_unseen(const std::string& more = "");

/// One reading of each counter. Inconclusive if one has stopped answering.
std::vector<std::int64_t> read_usage(const std::vector<host::MemoryCounter>& counters);

/// Whether `condition` comes true within the time. Meanwhile the shared queue is finished again and again, since some
/// drivers clean up only when they are called.
bool comes_true(const std::function<bool()>& condition, double seconds);

/// Tells whether the destructor callbacks of memory objects have run. It may end before they do.
class Destructors {
 public:
  void watch(cl::Memory object);

  /// SVM and USM have no destructors. Ends the check if a known failure avoids the release of such an object.
  void watch(const Operand& object);

  int pending() const { return *pending_; }

  /// Whether all run soon. Once a driver has let this process wait in vain, it is given much less time.
  bool all_run() const;

 private:
  std::shared_ptr<std::atomic<int>> pending_ = std::make_shared<std::atomic<int>>(0);
};

Assertion all_destroyed(const Destructors& destructors);
Assertion none_destroyed(const Destructors& destructors, int watched);

}  // namespace clgate::memory
