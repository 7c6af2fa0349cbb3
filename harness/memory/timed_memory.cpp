#include "memory/timed_memory.hpp"

#include <cstring>
#include <map>
#include <memory>
#include <thread>

#include "host/host_copy.hpp"

namespace clgate::memory {
namespace {

constexpr std::size_t kLargestWithSeveral = 4_MiB;
constexpr std::size_t kAllocationsOfSmallSize = 3;
constexpr int kRepeatsInARow = 5;

/// No type has this alignment, and the transfer's ends lie in two different cache lines.
constexpr std::size_t kMisalignment = 3;

/// Memory of other sizes is dropped before the kept memory would pass this.
constexpr std::size_t kMemoryBudget = 1_GiB;
constexpr std::size_t kUsualBlocks = 3;

struct Kept {
  std::map<std::size_t, std::vector<TimedMemory>> pool;
  host::HandOff other_thread;
};

std::vector<TimedMemory>& allocations_of_size(std::size_t size) {
  require_memory(size, 0, 0);
  if (size > 16_KiB) require_hardware_speed();
  auto& all = kept<Kept>().pool;
  while (true) {
    std::size_t others = 0;
    for (const auto& [other_size, pool] : all)
      others += other_size == size ? 0 : pool.size() * pool.front().footprint();
    if (others == 0 || others + kUsualBlocks * size <= kMemoryBudget) break;
    all.erase(std::find_if(all.rbegin(), all.rend(), [&](const auto& entry) { return entry.first != size; })->first);
    queue().finish();
  }
  std::vector<TimedMemory>& pool = all[size];
  while (pool.size() < (size <= kLargestWithSeveral ? kAllocationsOfSmallSize : 1)) pool.emplace_back(size);
  for (TimedMemory& memory : pool) memory.payload.reset();
  return pool;
}

}  // namespace

const Buffer& TimedMemory::buffer(std::size_t index) {
  if (!buffers_.at(index)) {
    buffers_.at(index).emplace(Placement::device, size_);
    footprint_ += size_;
  }
  return *buffers_.at(index);
}

Bytes TimedMemory::pinned(std::size_t index) {
  if (!pinned_.at(index)) {
    require_memory(size_, 0, size_);
    std::memset(pinned_.at(index).emplace(pinned_memory(size_)).bytes().data(), 0, size_);
    footprint_ += size_;
  }
  return pinned_.at(index)->bytes();
}

Bytes TimedMemory::host(HostSide side) {
  if (side == HostSide::pinned) return pinned();
  if (side == HostSide::untouched) return untouched_.emplace(size_, os::Pages::State::untouched).bytes();
  if (!pageable_) {
    require_memory(0, 0, size_);
    pageable_.emplace(size_ + kMisalignment);
    footprint_ += size_;
  }
  return pageable_->bytes().subspan(side == HostSide::unaligned ? kMisalignment : 0, size_);
}

Bytes TimedMemory::spare(ConstBytes other_end) {
  constexpr std::size_t kPageBytes = 4_KiB;
  if (!spare_) {
    require_memory(0, 0, size_);
    spare_.emplace(size_ + kPageBytes);
    footprint_ += size_;
  }
  return spare_->bytes().subspan(reinterpret_cast<std::uintptr_t>(other_end.data()) % kPageBytes, size_);
}

TimedMemoryPool::TimedMemoryPool(std::size_t size) : pool_(allocations_of_size(size)) {}

TimedMemoryPool::~TimedMemoryPool() {
  clFinish(queue()());  // nothing may still be moving in memory that is about to go
  for (TimedMemory& memory : pool_) memory.drop_untouched();
}

TimedMemory& TimedMemoryPool::for_repeat(int repeat) {
  if (repeat < warm_ups()) return pool_[warm_ups() - 1 - repeat];
  return pool_[(repeat - warm_ups()) / kRepeatsInARow % pool_.size()];
}

std::unique_ptr<host::OneCore> steady_cores(std::size_t size) {
  if (job().device.type != model::DeviceType::cpu || size > kLargestCached) return nullptr;
  kept<Kept>();  // starts the thread of the hand-off, so that it is held to the core too
  return std::make_unique<host::OneCore>();
}

double time_on_host(const std::function<void()>& work) {
  return job().device.type == model::DeviceType::cpu ? kept<Kept>().other_thread.time(work) : seconds_of(work);
}

double time_host_copy(Bytes target, ConstBytes source) {
  return time_on_host([&] { std::memcpy(target.data(), source.data(), target.size()); });
}

double time_host_copies_at_once(std::pair<Bytes, ConstBytes> one, std::pair<Bytes, ConstBytes> other) {
  return seconds_of([&] {
    const std::jthread second([&] { host::time_copy(other.first, other.second); });
    host::time_copy(one.first, one.second);
  });
}

}  // namespace clgate::memory
