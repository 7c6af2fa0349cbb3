#pragma once

// The memory that transfers are timed on, and the host's own copy beside them.

#include <functional>
#include <memory>
#include <optional>

#include "host/affinity.hpp"
#include "memory/mapping.hpp"
#include "os/pages.hpp"

namespace clgate::memory {

inline constexpr std::size_t kLargestCached = 16_MiB;

/// Buffers and host memory of one size, each made at its first use. New memory costs more than a transfer does, so
/// a pool keeps these from check to check; a check assumes nothing about what they hold.
class TimedMemory {
 public:
  explicit TimedMemory(std::size_t size) : size_(size) {}

  std::size_t size() const { return size_; }
  std::size_t footprint() const { return footprint_; }

  const Buffer& buffer(std::size_t index = 0);
  Bytes pinned(std::size_t index = 0);

  /// Untouched memory is new at each call, and the last is then gone.
  Bytes host(HostSide side);
  void drop_untouched() { untouched_.reset(); }

  /// The other end of the host's own copy. It starts where `other_end` does within a page, since memcpy can be
  /// several times slower between some offsets.
  Bytes spare(ConstBytes other_end);

  /// What this check has put here as the data to move, if it has yet.
  std::optional<Pattern> payload;

 private:
  std::size_t size_;
  std::size_t footprint_ = 0;
  std::array<std::optional<Buffer>, 2> buffers_;
  std::array<std::optional<Mapping>, 2> pinned_;
  std::optional<os::Pages> pageable_;
  std::optional<os::Pages> untouched_;
  std::optional<os::Pages> spare_;
};

/// The timed memory of one size for one check: several allocations if the size is small, since the speed then depends
/// on which pages it got.
class TimedMemoryPool : boost::noncopyable {
 public:
  /// Skips the check if the device is too small or too slow.
  explicit TimedMemoryPool(std::size_t size);
  ~TimedMemoryPool();

  /// There is one warm-up for each allocation. Without them the first check of a size would spend its time on
  /// allocating, and get other figures than it does after another check.
  int warm_ups() const { return static_cast<int>(pool_.size()); }

  /// After the warm-ups each allocation is used several times in a row, so that most repeats find it in the caches.
  TimedMemory& for_repeat(int repeat);

 private:
  std::vector<TimedMemory>& pool_;
};

/// Keeps a CPU device on one core for sizes that fit a cache. Which cores its threads land on, and whether these share
/// a cache, changes from process to process and would else decide the rate.
std::unique_ptr<host::OneCore> steady_cores(std::size_t size);

/// The time of the host's own `work`, done as this device's driver would do it: on another thread for a CPU device.
double time_on_host(const std::function<void()>& work);
double time_host_copy(Bytes target, ConstBytes source);

/// Two copies, each a target and a source, on two threads.
double time_host_copies_at_once(std::pair<Bytes, ConstBytes> one, std::pair<Bytes, ConstBytes> other);

}  // namespace clgate::memory
