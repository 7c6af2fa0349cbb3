// How fast kernels reach memory. Every measured kernel leaves a result, and every result is checked.

#include <cstring>
#include <future>
#include <numeric>

#include "memory/suite.hpp"
#include "memory/timed_transfers.hpp"
#include "os/pages.hpp"
#include "os/stopwatch.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kSize = 8_MiB;
constexpr std::size_t kVector = sizeof(cl_uint4);
constexpr std::size_t kGroup = 64;

Timing time_launch(const Launch& launch) {
  queue().finish();
  return time_command([&](cl::Event* event) { launch.enqueue(queue(), nullptr, event); });
}

std::vector<cl_uint> read_words(const Buffer& buffer) {
  std::vector<cl_uint> words(buffer.size / sizeof(cl_uint));
  std::memcpy(words.data(), read_back(buffer).data(), buffer.size);
  return words;
}

/// On a crowded host, work that ends within its time slice never waits for a core, and a longer kernel does. So the
/// work is done again for as long as the kernel took, and the mean counts if it is worse.
double time_counterpart(const std::function<void()>& work, double kernel_seconds) {
  const double first = time_on_host(work);
  if (2 * first > kernel_seconds) return first;
  int rounds = 1;
  const double rest = time_on_host([&] {
    for (const os::Stopwatch stopwatch; first + stopwatch.seconds() < kernel_seconds; ++rounds) work();
  });
  return std::max(first, (first + rest) / rounds);
}

/// What the host does in a kernel's place. It takes the kernel's own steps, since a neighbour on the same core slows
/// those far more than it slows a plain pass over memory.
using Counterpart = std::function<void(Bytes source, Bytes target)>;

/// Where the device shares the host's memory, the counterpart is timed beside each launch, on data that is as fresh in
/// the caches as the kernel's.
void record_memory_rate(Operation work, std::size_t size, const Counterpart& counterpart,
                        const std::function<Timing()>& timed) {
  model::Measurement shape{.bytes = size, .curve = {work}, .host_bound = job().device.unified_memory};
  if (!shape.host_bound) return record(measure(shape, [&](int) { return Repeat{timed()}; }));
  shape.host_mimics = true;
  require_memory(0, 0, 2 * size);
  const os::Pages source(size);
  const os::Pages target(size);
  record(measure(shape, [&](int) {
    const Timing timing = timed();
    if (work == Operation::kernel_copy) Pattern{seed()}.write(source.bytes());
    return Repeat{timing, time_counterpart([&] { counterpart(source.bytes(), target.bytes()); }, timing.wall)};
  }));
}

void write_on_host(Bytes /*source*/, Bytes target) {
  const Pattern pattern{seed()};
  for (std::size_t at = 0; at < target.size(); at += kPatternBlock)
    pattern.write(target.subspan(at, kPatternBlock), at);
}

void copy_on_host(Bytes source, Bytes target) {
  for (std::size_t at = 0; at < target.size(); at += kVector) std::memcpy(&target[at], &source[at], kVector);
}

/// How the work-items of a kernel share out a buffer.
struct Walk {
  const char* name;
  std::size_t most_items;
  cl_uint lanes;
};
constexpr Walk kAdjacent{"Adjacent", 1_GiB, kGroup};
constexpr Walk kStrided{"Strided", 1_GiB, 1};

/// A kernel that adds up a whole buffer.
class Summation {
 public:
  Summation(Placement placement, std::size_t size, Walk walk)
      : data_(placement, size),
        walk_(walk),
        items_(std::min(walk.most_items, size / kVector / kFewestLoads)),
        sums_(Placement::device, items_ * sizeof(cl_uint), kUnused) {
    const Pattern written = write_by_kernel(data_);
    std::vector<cl_uint> chunk(16_KiB);
    for (std::size_t position = 0; position < size; position += chunk.size() * sizeof(cl_uint)) {
      written.write(std::as_writable_bytes(std::span(chunk)), position);
      total_ = std::accumulate(chunk.begin(), chunk.end(), total_);
    }
  }

  Timing time_used() { return timed("sum_loads", total_); }
  Timing time_unused() { return timed("drop_loads", 0); }

  void record_rate(Operation work) {
    record_memory_rate(work, data_.size, std::bind_front(&Summation::on_host, this), [&] { return time_used(); });
  }

 private:
  static constexpr std::size_t kFewestLoads = 16;

  std::size_t loads() const { return data_.size / kVector / items_; }

  void on_host(Bytes data, Bytes sums) const {
    using Vector = cl_uint __attribute__((vector_size(kVector)));
    const auto* vectors = reinterpret_cast<const Vector*>(data.data());
    const std::size_t lanes = walk_.lanes;
    const std::size_t count = loads();
    for (std::size_t item = 0; item < items_; ++item) {
      const Vector* next = vectors + item / lanes * lanes * count + item % lanes;
      Vector sum{};
      for (std::size_t load = 0; load < count; ++load) sum += next[load * lanes];
      reinterpret_cast<cl_uint*>(sums.data())[item] = sum[0] + sum[1] + sum[2] + sum[3];
    }
  }

  /// The salt is new each time, so that the sums of an earlier launch do not pass.
  Timing timed(const char* kernel, cl_uint total) {
    const auto items = static_cast<cl_uint>(items_);
    const auto count = static_cast<cl_uint>(loads());
    const Timing timing =
        time_launch(launch_of("access", kernel, items_, data_, items, count, walk_.lanes, ++salt_, sums_));
    const std::vector<cl_uint> sums = read_words(sums_);
    if (std::accumulate(sums.begin(), sums.end(), cl_uint{0}) != total + items * salt_) {
      fail("wrong sum", "the kernel's sum of the buffer is wrong");
    }
    return timing;
  }

  Buffer data_;
  Walk walk_;
  std::size_t items_;
  Buffer sums_;
  cl_uint total_ = 0;
  cl_uint salt_ = 0;
};

void assert_written(const Buffer& buffer, Pattern pattern) {
  if (!kernel_sees(buffer, buffer.whole(), pattern)) fail("wrong data", "the kernel's output is wrong");
}

/// The large size is beyond any GPU's cache.
auto placement_cases() {
  return combine(every<Placement>(), std::array{kSize, 256_MiB}).profiles([](Placement placement, std::size_t size) {
    const bool is_copied =
        (flags_of(placement) & CL_MEM_COPY_HOST_PTR) != 0;  // a read is enough to show where it lives
    return size == kSize && !is_copied ? Profile::standard : Profile::deep;
  });
}

CLGATE_RATE(KernelMemory, Read, "How fast a kernel reads a buffer",
            placement_cases().profiles([](Placement, std::size_t size) {
              return size == kSize ? Profile::standard : Profile::deep;
            })) {
  const auto [placement, size] = GetParam();
  require_hardware_speed();
  const auto steady = steady_cores(size);
  Summation(placement, size, kAdjacent).record_rate(Operation::kernel_read);
}

CLGATE_RATE(KernelMemory, Write, "How fast a kernel writes a buffer", placement_cases()) {
  const auto [placement, size] = GetParam();
  require_hardware_speed();
  const auto steady = steady_cores(size);
  const Buffer buffer(placement, size);
  record_memory_rate(Operation::kernel_write, size, write_on_host, [&] {
    const Pattern written = next_pattern();
    const Timing timing = time_launch(pattern_writer(buffer, buffer.whole(), written));
    assert_written(buffer, written);
    return timing;
  });
}

CLGATE_RATE(KernelMemory, Copy, "How fast a kernel copies one buffer to another", placement_cases()) {
  const auto [placement, size] = GetParam();
  require_hardware_speed();
  const auto steady = steady_cores(size);
  const Buffer source(placement, size);
  const Buffer target(placement, size);
  record_memory_rate(Operation::kernel_copy, size, copy_on_host, [&] {
    const Pattern written = write_by_kernel(source);
    const Timing timing = time_launch(range_copier(source, target, source.whole()));
    assert_written(target, written);
    return timing;
  });
}

CLGATE_RATE(KernelMemory, Access, "How the read rate depends on the number of work-items and the order of their loads",
            combine(std::array{Walk{"OneWorkItem", 1, 1}, Walk{"FullGrid", 1_GiB, kGroup}}, std::array{1_MiB})
                .plus(combine(std::array{kAdjacent, kStrided}, std::array{kSize}))) {
  const auto [walk, size] = GetParam();
  require_hardware_speed();
  // The small cases show what more work-items gain, so they keep every core.
  const auto steady = size == kSize ? steady_cores(size) : nullptr;
  Summation(Placement::device, size, walk).record_rate(Operation::kernel_access);
}

cl_uint churned_on_host(std::size_t size, cl_uint item, cl_uint updates) {
  std::vector<cl_uint> words(size);
  std::iota(words.begin(), words.end(), 0U);
  cl_uint carry = item;
  for (cl_uint pass = 0; pass < updates / size; ++pass) {
    for (cl_uint& word : words) carry = word += carry ^ pass;
  }
  return carry;
}

// A GPU reserves a spilled array for every work-item that it can hold, so 4 KiB can already cost a gigabyte.
CLGATE_RATE(KernelMemory, PrivateArray,
            "How fast a kernel updates a private array: the rate falls at the size where it spills",
            combine(doubling(64, 4_KiB)).all_in(Profile::deep)) {
  const auto [size] = GetParam();
  constexpr std::size_t kItems = 16_KiB;
  constexpr cl_uint kUpdates = 2048;
  require_hardware_speed();
  const std::size_t words = size / sizeof(cl_uint);
  const Buffer sums(Placement::device, kItems * sizeof(cl_uint));
  cl::Kernel kernel =
      session().kernel("access", "churn_private", fmt::format("{} -DPRIVATE_WORDS={}", kOpenClC12, words));
  kernel.setArg(0, sums);
  kernel.setArg(1, kUpdates);
  std::vector<cl_uint> expected(kItems);
  const model::Measurement shape{.bytes = kItems * kUpdates * sizeof(cl_uint),
                                 .curve = {Operation::private_array},
                                 .host_bound = job().device.type == model::DeviceType::cpu};

  record(measure(shape, [&](int repeat) {
    const auto salt = static_cast<cl_uint>(repeat + 1);
    const double host_seconds = time_on_host([&] {
      for (cl_uint item = 0; item < kItems; ++item) expected[item] = churned_on_host(words, item, kUpdates) + salt;
    });
    kernel.setArg(2, salt);
    const Timing timing = time_launch({kernel, kItems});
    if (read_words(sums) != expected) fail("wrong sum", "the kernel's result is wrong");
    return Repeat{timing, shape.host_bound ? std::optional(host_seconds) : std::nullopt};
  }));
}

CLGATE_TRAIT(KernelMemory, UnusedLoadsAreRemoved, "Whether the compiler removes loads whose result is unused",
             combine(), .per_host = true) {
  require_hardware_speed();
  // With few work-items the loads take far longer than the launch.
  Summation summation(Placement::device, kSize, {"OneGroup", kGroup, 1});

  const double used = shortest_of(4, [&] { return summation.time_used().wall; });
  const double unused = shortest_of(8, [&] { return summation.time_unused().wall; });

  record_timed_trait(used / unused, 3, "loads whose result is unused are removed, so a rate measured so is false",
                     "loads take their time even if their result is unused");
}

/// The seconds of a first launch, and of the quickest of the next few.
std::pair<double, double> first_and_later(const Launch& launch) {
  const double first = time_launch(launch).wall;
  return {first, shortest_of(4, [&] { return time_launch(launch).wall; })};
}

/// A small buffer that a kernel has used, so that its own first use is not part of a launch's cost.
Buffer used_page() {
  Buffer buffer(Placement::device, 4_KiB, kUnused);
  time_launch(page_marker(buffer, buffer.size));
  return buffer;
}

void assert_marked(const Buffer& buffer, cl_uint mark) {
  if (read_words(buffer).front() != mark) fail("wrong data", "the kernel's output is wrong");
}

CLGATE_TRAIT(KernelMemory, FirstLaunchCostsMore,
             "Whether a kernel's first launch in a process takes much longer than a later one", combine(),
             .per_host = true) {
  const Buffer buffer = used_page();

  // No other check uses this program, so this is its first launch whatever ran before.
  const auto [first, later] = first_and_later(launch_of("first_launch", "store_mark", 1, buffer, seed()));

  assert_marked(buffer, seed());
  record_timed_trait(first / later, 2, "a kernel's first launch takes at least twice as long as a later one",
                     "a kernel's first launch costs about as much as a later one");
}

CLGATE_TRAIT(KernelMemory, NewThreadCostsMore,
             "Whether the first launch from a new host thread takes much longer than a later one", combine(),
             .per_host = true) {
  const Buffer buffer = used_page();
  const Launch launch = page_marker(buffer, buffer.size, seed());
  double first = std::numeric_limits<double>::max();
  double later = first;

  for (int thread = 0; thread < 12; ++thread) {
    const auto [own_first, own_later] = std::async(std::launch::async, first_and_later, launch).get();
    first = std::min(first, own_first);
    later = std::min(later, own_later);
  }

  assert_marked(buffer, seed());
  record_timed_trait(first / later, 5,
                     "the first launch from a new host thread takes at least five times as long as a later one",
                     "the first launch from a new host thread costs little more than a later one");
}

}  // namespace
}  // namespace clgate::suites
