#include "host/host_copy.hpp"

#include <cstring>

#include "os/stopwatch.hpp"

namespace clgate::host {

double time_copy(std::span<std::byte> target, std::span<const std::byte> source) {
  const os::Stopwatch stopwatch;
  std::memcpy(target.data(), source.data(), target.size());
  return stopwatch.seconds();
}

HandOff::HandOff() : thread_(&HandOff::serve, this) {}

HandOff::~HandOff() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

double HandOff::time(const std::function<void()>& work) {
  const os::Stopwatch stopwatch;
  std::unique_lock lock(mutex_);
  work_ = &work;
  changed_.notify_all();
  changed_.wait(lock, [this] { return work_ == nullptr; });
  return stopwatch.seconds();
}

void HandOff::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return work_ != nullptr || stopping_; });
    if (stopping_) return;
    (*work_)();
    work_ = nullptr;
    changed_.notify_all();
  }
}

}  // namespace clgate::host
