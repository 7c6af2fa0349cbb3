#pragma once

// Evidence of when a driver takes memory and gives it back.

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "host/memory_counters.hpp"
#include "memory/object.hpp"

namespace clgate::memory {

/// A counter, and how far it has moved since restart(). The check is inconclusive if the counter stops answering.
struct Gauge : host::MemoryCounter {
  std::int64_t growth() const;
  void restart() { start += growth(); }

  std::int64_t start = 0;
};

/// The best counter of the device's memory, where there is one, and then the process's resident set.
std::vector<Gauge> usage_gauges();

/// Whether one of those counters shows the memory that the device uses.
bool has_device_counter();

/// Ends the check as inconclusive, since no counter saw a buffer.
[[noreturn]] void end_unseen(const std::string& more = "");

/// Whether `condition` comes true within the time. Meanwhile the shared queue is finished again and again, since some
/// drivers clean up only when they are called.
bool comes_true(const std::function<bool()>& condition, double seconds);

/// Tells whether the destructor callbacks of memory objects have run. It may end before they do.
class Destructors {
 public:
  void watch(cl::Memory object) {
    device::note_watch(object(), token_.get());
    keep_until_destroyed(object, token_);
  }

  /// SVM and USM have no destructors. Ends the check if a known failure avoids the release of such an object.
  void watch(const Operand& object);

  const void* group() const { return token_.get(); }
  int pending() const { return static_cast<int>(token_.use_count()) - 1; }

  /// Whether all run soon. Once a driver has let this process wait in vain, it is given much less time.
  bool all_run() const;

  /// The same wait, for a check that does not judge it. Objects that a probe has shown to last are not waited for.
  void let_run() const;

 private:
  std::shared_ptr<void> token_ = std::make_shared<char>();  ///< each watched object holds a share of it
};

Assertion all_destroyed(const Destructors& destructors);
Assertion none_destroyed(const Destructors& destructors, int watched);

}  // namespace clgate::memory
