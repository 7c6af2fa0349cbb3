#include "host/host_copy.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstring>

#include "os/stopwatch.hpp"

namespace clgate::host {

double time_copy(std::span<std::byte> target, std::span<const std::byte> source) {
  const os::Stopwatch stopwatch;
  std::memcpy(target.data(), source.data(), target.size());
  return stopwatch.seconds();
}

double time_streaming(std::span<std::byte> target, std::span<const std::byte> source) {
  const os::Stopwatch stopwatch;
  for (std::size_t start = 0; start < target.size(); start += source.size()) {
    const std::size_t size = std::min(source.size(), target.size() - start);
#ifdef __SSE2__
    auto* const to = reinterpret_cast<__m128i*>(&target[start]);
    const auto* const from = reinterpret_cast<const __m128i*>(source.data());
    for (std::size_t at = 0; at < size / sizeof(__m128i); ++at) _mm_stream_si128(to + at, _mm_load_si128(from + at));
    _mm_sfence();
#else
    std::memcpy(&target[start], source.data(), size);  // Arm's cores begin to stream by themselves
#endif
  }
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
