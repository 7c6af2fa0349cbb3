// What the device does at the same time: a read and a write, or a transfer and a kernel.

#include "memory/link_witness.hpp"
#include "memory/suite.hpp"
#include "memory/sweep.hpp"
#include "os/stopwatch.hpp"

namespace clgate::suites {
namespace {

constexpr std::size_t kTraitSize = 16_MiB;

/// Work that overlaps fully takes half the time, and work that does not takes all of it.
constexpr double kOverlapping = 1.35;

using Enqueue = std::function<void(const cl::CommandQueue&, cl::Event*)>;

/// Each command goes on a queue of its own.
class TwoQueues {
 public:
  double seconds(const std::vector<Enqueue>& commands) const {
    queue().finish();
    Events events(commands.size());
    const os::Stopwatch stopwatch;
    for (std::size_t index = 0; index < commands.size(); ++index) {
      commands[index](queues_.at(index), &events[index]);
      queues_.at(index).flush();
    }
    for (const cl::Event& event : events) event.wait();
    return stopwatch.seconds();
  }

  /// How many times faster two commands are together than one after the other, at the best of a few tries.
  double speed_up(const Enqueue& one, const Enqueue& other) const {
    return (shortest({one}) + shortest({other})) / shortest({one, other});
  }

  double shortest(const std::vector<Enqueue>& commands) const {
    return shortest_of(3, [&] { return seconds(commands); });
  }

 private:
  std::array<cl::CommandQueue, 2> queues_{queue(), session().make_queue()};
};

/// A pinned read and a pinned write of new data, on buffers of their own.
class BothWays {
 public:
  explicit BothWays(TimedMemory& memory)
      : memory_(memory), down_(write_by_kernel(memory.buffer(0))), up_(next_pattern()) {
    memory.buffer(1);
    memory.pinned(0);
    up_.write(memory.pinned(1));
  }

  Enqueue read() const {
    return [this](const cl::CommandQueue& on, cl::Event* event) {
      on.enqueueReadBuffer(memory_.buffer(0), CL_FALSE, 0, memory_.size(), memory_.pinned(0).data(), nullptr, event);
    };
  }

  Enqueue write() const {
    return [this](const cl::CommandQueue& on, cl::Event* event) {
      on.enqueueWriteBuffer(memory_.buffer(1), CL_FALSE, 0, memory_.size(), memory_.pinned(1).data(), nullptr, event);
    };
  }

  void assert_read() const { assert_that(holds(memory_.pinned(0), down_), kDidNotArrive); }
  void assert_written() const { assert_arrived(memory_.buffer(1), up_); }

 private:
  TimedMemory& memory_;
  Pattern down_;
  Pattern up_;
};

CLGATE_RATE(Overlap, BothWaysRateHolds, "A pinned read and write at once have the summed rate that they had",
            combine(doubling(1_MiB, 256_MiB)).profiles([](std::size_t size) {
              return size == kTraitSize ? Profile::standard : Profile::deep;
            })) {
  const auto [size] = GetParam();
  TimedMemoryPool pool(size);
  const TwoQueues queues;
  const auto timed = [&](int repeat) {
    TimedMemory& memory = pool.for_repeat(repeat);
    const BothWays both(memory);
    queue().finish();
    const double host_seconds = time_host_copies_at_once({memory.pinned(0), memory.spare(memory.pinned(0))},
                                                         {memory.host(HostSide::pageable), memory.pinned(1)});

    const double seconds = queues.seconds({both.read(), both.write()});

    both.assert_read();
    both.assert_written();
    return Repeat{{seconds}, host_seconds};
  };
  record(
      measure_transfer({.bytes = 2 * size, .curve = {Operation::both_ways}, .host_bound = job().device.unified_memory},
                       timed, pool.warm_ups()));
}

CLGATE_TRAIT(Overlap, BothWaysOverlap, "Whether a read and a write on two queues run at the same time", combine(),
             .per_host = true) {
  TimedMemoryPool pool(kTraitSize);
  const BothWays both(pool.for_repeat(0));

  const double speed_up = TwoQueues().speed_up(both.read(), both.write());

  both.assert_read();
  both.assert_written();
  record_timed_trait(speed_up, kOverlapping, "a read and a write on two queues overlap",
                     "a read and a write on two queues gain little from running together");
}

cl_uint spun_on_host(cl_uint value, cl_uint rounds) {
  for (cl_uint round = 0; round < rounds; ++round) value = (value ^ (value >> 7)) * 0x9e3779b1U + round;
  return value;
}

CLGATE_TRAIT(Overlap, TransferOverlapsKernel,
             "Whether a pinned read runs at the same time as a kernel on another queue", combine(), .per_host = true) {
  TimedMemoryPool pool(kTraitSize);
  const BothWays both(pool.for_repeat(0));
  const Buffer result(Placement::device, sizeof(cl_uint));
  const TwoQueues queues;
  cl_uint rounds = 50'000;
  const Enqueue spin = [&](const cl::CommandQueue& on, cl::Event* event) {
    launch_of("spin", "spin", 1, result, seed(), rounds).enqueue(on, nullptr, event);
  };
  // The kernel is made about as long as the read.
  rounds =
      static_cast<cl_uint>(rounds * std::clamp(queues.shortest({both.read()}) / queues.shortest({spin}), 0.1, 100.0));

  const double speed_up = queues.speed_up(both.read(), spin);

  both.assert_read();
  const cl_uint expected = spun_on_host(seed(), rounds);
  assert_that(holds(read_back(result), std::as_bytes(std::span(&expected, 1))), "the kernel's result");
  record_timed_trait(speed_up, kOverlapping, "a transfer overlaps a kernel on another queue",
                     "a transfer and a kernel on two queues gain little from running together");
}

}  // namespace
}  // namespace clgate::suites
