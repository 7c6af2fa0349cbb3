#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <span>
#include <thread>

namespace clgate::host {

/// Seconds that one memcpy takes on this thread.
double time_copy(std::span<std::byte> target, std::span<const std::byte> source);

/// The same for stores that pass the caches by, as a driver's do when it empties a staging buffer. Both ends must be
/// aligned to 16 bytes. `source` is used over and over.
double time_streaming(std::span<std::byte> target, std::span<const std::byte> source);

/// Does work on another thread and waits for it, as a CPU driver does with a command. A time taken so feels what the
/// driver's feels: the wake-up, and the cache of another core.
class HandOff {
 public:
  HandOff();
  ~HandOff();

  /// Seconds from the hand-off until the caller is awake again.
  double time(const std::function<void()>& work);

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* work_ = nullptr;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace clgate::host
