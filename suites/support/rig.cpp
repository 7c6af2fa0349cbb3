#include "support/rig.hpp"

#include <cstring>
#include <map>
#include <memory>
#include <thread>

#include "check/running.hpp"
#include "host/host_copy.hpp"
#include "os/stopwatch.hpp"
#include "support/simulator.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kLargestWithSeveralRigs = 4_MiB;
constexpr std::size_t kLargestThatSparesCaches = 4_MiB;
constexpr std::size_t kLargestCached = 16_MiB;
constexpr std::size_t kRigsOfSmallSize = 3;
constexpr int kRepeatsInARow = 5;

/// No type has this alignment, and the transfer's ends lie in two different cache lines.
constexpr std::size_t kMisalignment = 3;

/// Rigs of other sizes are dropped before the kept memory would pass this.
constexpr std::size_t kMemoryBudget = 1_GiB;
constexpr std::size_t kUsualBlocks = 3;

struct Kept {
  std::map<std::size_t, std::vector<Rig>> rigs;
  host::HandOff other_thread;
};

Kept& kept() {
  static std::unique_ptr<Kept> instance;
  if (!instance) {
    instance = std::make_unique<Kept>();
    Running::current().clean_ups.emplace_back([] { instance.reset(); });
  }
  return *instance;
}

std::vector<Rig>& rigs_of_size(std::size_t size) {
  require_memory(size, 0, 0);
  if (size > 16_KiB) require_hardware_speed();
  auto& all = kept().rigs;
  while (true) {
    std::size_t others = 0;
    for (const auto& [other_size, rigs] : all)
      others += other_size == size ? 0 : rigs.size() * rigs.front().footprint();
    if (others == 0 || others + kUsualBlocks * size <= kMemoryBudget) break;
    all.erase(std::find_if(all.rbegin(), all.rend(), [&](const auto& entry) { return entry.first != size; })->first);
    queue().finish();
  }
  std::vector<Rig>& rigs = all[size];
  while (rigs.size() < (size <= kLargestWithSeveralRigs ? kRigsOfSmallSize : 1)) rigs.emplace_back(size);
  for (Rig& rig : rigs) rig.payload.reset();
  return rigs;
}

/// A large host copy pushes the driver's code out of the caches. Fetching it again takes up to a fifth of a pinned read
/// over a link, and follows the host's other tenants. A write has the kernel that spoils its target to do that.
bool needs_warm_driver(HostSide side, std::size_t size) {
  return side == HostSide::pinned && !job().device.unified_memory && size > kLargestThatSparesCaches;
}

constexpr int kCallsToWarmDriver = 2;

constexpr const char* kDidNotArrive = "the data did not arrive";

}  // namespace

const Buffer& Rig::buffer(std::size_t index) {
  if (!buffers_.at(index)) {
    buffers_.at(index) = make_buffer(Placement::device, size_);
    footprint_ += size_;
  }
  return *buffers_.at(index);
}

Bytes Rig::pinned(std::size_t index) {
  if (!pinned_.at(index)) {
    require_memory(size_, 0, size_);
    std::memset(pinned_.at(index).emplace(pinned_memory(session(), size_)).bytes().data(), 0, size_);
    footprint_ += size_;
  }
  return pinned_.at(index)->bytes();
}

Bytes Rig::host(HostSide side) {
  if (side == HostSide::pinned) return pinned();
  if (side == HostSide::untouched) return untouched_.emplace(size_, os::Pages::State::untouched).bytes();
  if (!pageable_) {
    require_memory(0, 0, size_);
    pageable_.emplace(size_ + kMisalignment);
    footprint_ += size_;
  }
  return pageable_->bytes().subspan(side == HostSide::unaligned ? kMisalignment : 0, size_);
}

Bytes Rig::spare(ConstBytes other_end) {
  constexpr std::size_t kPage = 4_KiB;
  if (!spare_) {
    require_memory(0, 0, size_);
    spare_.emplace(size_ + kPage);
    footprint_ += size_;
  }
  return spare_->bytes().subspan(reinterpret_cast<std::uintptr_t>(other_end.data()) % kPage, size_);
}

Rigs::Rigs(std::size_t size) : rigs_(rigs_of_size(size)) {}

Rigs::~Rigs() {
  clFinish(queue()());  // nothing may still be moving in memory that is about to go
  for (Rig& rig : rigs_) rig.drop_untouched();
}

Rig& Rigs::for_repeat(int repeat) {
  if (repeat < warm_ups()) return rigs_[warm_ups() - 1 - repeat];
  return rigs_[(repeat - warm_ups()) / kRepeatsInARow % rigs_.size()];
}

std::unique_ptr<host::OneCore> steady_cores(std::size_t size) {
  if (job().device.type != model::DeviceType::cpu || size > kLargestCached) return nullptr;
  kept();  // its thread is one of those to hold
  return std::make_unique<host::OneCore>();
}

double time_on_host(const std::function<void()>& work) {
  if (job().device.type == model::DeviceType::cpu) return kept().other_thread.time(work);
  const os::Stopwatch stopwatch;
  work();
  return stopwatch.seconds();
}

double time_host_copy(Bytes target, ConstBytes source) {
  return time_on_host([&] { std::memcpy(target.data(), source.data(), target.size()); });
}

double time_host_copies_at_once(std::pair<Bytes, ConstBytes> one, std::pair<Bytes, ConstBytes> other) {
  const os::Stopwatch stopwatch;
  std::thread second([&] { host::time_copy(other.first, other.second); });
  host::time_copy(one.first, one.second);
  second.join();
  return stopwatch.seconds();
}

Repeat timed_read(Rig& rig, HostSide side, cl_bool blocking) {
  const Buffer& buffer = rig.buffer();
  if (!rig.payload) rig.payload = write_by_kernel(buffer);
  queue().finish();
  // The host's copy is also what spoils the target: the spare never holds this check's payload.
  const Bytes spoiled = rig.host(side);
  const double host_seconds = time_host_copy(spoiled, rig.spare(spoiled));
  const Bytes target = rig.host(side);
  const auto read = [&](std::size_t offset, std::size_t size) {
    return time_command([&](cl::Event* event) {
      queue().enqueueReadBuffer(buffer, blocking, offset, size, target.data(), nullptr, event);
    });
  };
  if (needs_warm_driver(side, buffer.size)) {
    // The second byte lands on the first, so that the target stays spoiled.
    for (int call = 0; call < kCallsToWarmDriver; ++call) read(1, 1);
  }

  const Timing timing = read(0, buffer.size);

  insist(holds(target, *rig.payload), kDidNotArrive);
  return {timing, host_seconds};
}

Repeat timed_write(Rig& rig, HostSide side, cl_bool blocking) {
  const Buffer& buffer = rig.buffer();
  const bool is_zeros = side == HostSide::untouched;  // writing a payload there would touch it
  if (!rig.payload && !is_zeros) (rig.payload = next_pattern())->write(rig.host(side));
  // Each target is spoiled just before its copy, so that both find the caches alike.
  const ConstBytes copied = rig.host(side);
  const Bytes spare = rig.spare(copied);
  const Pattern spoiler{~seed()};
  if (buffer.size <= kLargestCached) spoiler.write(spare);
  const double host_seconds = time_host_copy(spare, copied);
  pattern_writer(session(), buffer, buffer.whole(), spoiler).enqueue(queue());
  queue().finish();
  const ConstBytes source = rig.host(side);

  // A driver may complete a write before its bytes have left the host.
  const Timing timing = time_command([&](cl::Event* event) {
    queue().enqueueWriteBuffer(buffer, blocking, 0, buffer.size, source.data(), nullptr, event);
    queue().finish();
  });

  is_zeros ? insist_repeats(rig, std::array<std::byte, 1>{}) : insist_arrived(buffer, *rig.payload);
  return {timing, host_seconds};
}

void insist_arrived(const Buffer& buffer, Pattern pattern) {
  if (kernel_sees(session(), buffer, buffer.whole(), pattern)) return;
  insist(holds(read_back(buffer, buffer.whole()), pattern), kDidNotArrive);
  fail("data did not arrive", fmt::format("{}: a kernel did not see it, though a read does", kDidNotArrive));
}

void insist_repeats(Rig& rig, ConstBytes unit) {
  const Bytes seen = rig.pinned();
  seen.front() = ~unit.front();
  queue().enqueueReadBuffer(rig.buffer(), CL_TRUE, 0, seen.size(), seen.data());
  insist(holds(seen.first(unit.size()), unit), kDidNotArrive);
  insist(holds(seen.subspan(unit.size()), seen.first(seen.size() - unit.size())), kDidNotArrive);
}

}  // namespace clgate::suites
