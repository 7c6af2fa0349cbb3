#include "memory/long_run.hpp"

#include <map>
#include <numeric>
#include <thread>

#include "memory/link_witness.hpp"
#include "memory/timed_transfers.hpp"
#include "os/stopwatch.hpp"
#include "stats/estimates.hpp"

namespace clgate::memory {
namespace {

/// The commands of a burst follow each other with nothing between them. Witnesses and verifying come between bursts.
constexpr std::size_t kBurst = 16;

/// A run has at least this many commands and seconds, unless the driver is so slow that it reaches the limit first.
constexpr std::size_t kFewestInRun = 96;
constexpr double kShortestRunSeconds = 0.015;
constexpr double kLongestRunSeconds = 0.5;

/// Threads may spin for a moment after their work, in case more comes.
constexpr std::chrono::milliseconds kGrace(5);
constexpr std::chrono::milliseconds kIdleSpan(25);

/// Less than this share of a core counts as this much, or a timer that fires once would double the figure.
constexpr double kNegligibleIdleShare = 0.02;

struct LongRun {
  std::vector<double> walls;  ///< of each command
  double processor_seconds = 0;
  std::vector<double> copies;
  std::vector<double> kernels;
  std::vector<double> stores;

  double seconds() const { return std::accumulate(walls.begin(), walls.end(), 0.0); }

  bool is_long_enough() const {
    return seconds() > (walls.size() < kFewestInRun ? kLongestRunSeconds : kShortestRunSeconds);
  }
};

/// Reads or writes of one payload, whose target is spoiled before each burst and verified after it.
class Bursts {
 public:
  Bursts(const model::Measurement& shape, TimedMemory& memory)
      : shape_(shape),
        reads_(shape.curve.operation == Operation::read),
        buffer_(memory.buffer()),
        host_(memory.host(shape.curve.memory.value())),
        spare_(memory.spare(host_)),
        payload_(reads_ ? write_by_kernel(buffer_) : next_pattern()) {
    if (!reads_) payload_.write(host_);
  }

  /// The host may take the core away at any moment. The copies get as much time as the commands, so that both lose it
  /// as often.
  void add_to(LongRun& run, std::size_t commands) {
    const Repeat witnesses = time_link_witnesses(shape_);
    if (witnesses.link_seconds) run.kernels.push_back(*witnesses.link_seconds);
    if (witnesses.store_seconds) run.stores.push_back(*witnesses.store_seconds);
    const os::Stopwatch copying;
    for (std::size_t copy = 0; copy < commands && (copy == 0 || copying.seconds() < last_seconds_); ++copy)
      run.copies.push_back(reads_ ? time_host_copy(host_, spare_) : time_host_copy(spare_, host_));
    if (!reads_) pattern_writer(buffer_, buffer_.whole(), Pattern{~seed()}).enqueue();
    queue().finish();

    const double processor_before = os::processor_seconds();
    const os::Stopwatch burst;
    for (std::size_t command = 0; command < commands; ++command) {
      run.walls.push_back(
          (reads_ ? time_read(buffer_, buffer_.whole(), host_, CL_TRUE) : time_write(buffer_, host_, CL_TRUE)).wall);
    }
    last_seconds_ = burst.seconds();
    run.processor_seconds += os::processor_seconds() - processor_before;

    if (reads_) {
      assert_that(holds(host_, payload_), kDidNotArrive);
    } else {
      assert_arrived(buffer_, payload_);
    }
  }

 private:
  const model::Measurement& shape_;
  bool reads_;
  const Buffer& buffer_;
  Bytes host_;
  Bytes spare_;
  Pattern payload_;
  double last_seconds_ = HUGE_VAL;
};

LongRun long_run_of(const model::Measurement& shape) {
  TimedMemoryPool pool(shape.bytes);
  const auto steady = steady_cores(shape.bytes);
  Bursts bursts(shape, pool.for_repeat(0));
  LongRun warm_up;
  bursts.add_to(warm_up, 2);
  const KnownCalls known;
  LongRun run;
  while (!run.is_long_enough()) bursts.add_to(run, kBurst);
  return run;
}

/// One command that takes `seconds`, beside the mean of each witness.
Repeat beside_witnesses(double seconds, const LongRun& run) {
  const auto mean_of = [](const std::vector<double>& times) {
    return times.empty() ? std::nullopt : std::optional(stats::mean(times));
  };
  return {{seconds}, mean_of(run.copies), mean_of(run.kernels), mean_of(run.stores)};
}

/// The speed of the last quarter as a share of that of the first. Medians keep a single stall from looking like a
/// driver that slows down. The share is at most 1, so that a baseline never requires a driver to speed up.
double end_over_start(const std::vector<double>& walls) {
  const auto quarter = std::ssize(walls) / 4;
  return std::min(1.0, stats::median({walls.begin(), walls.begin() + quarter}) /
                           stats::median({walls.end() - quarter, walls.end()}));
}

double idle_processor_seconds() {
  std::this_thread::sleep_for(kGrace);
  const double before = os::processor_seconds();
  const os::Stopwatch stopwatch;
  std::this_thread::sleep_for(kIdleSpan);
  const double share = (os::processor_seconds() - before) / stopwatch.seconds();
  return std::max(share, kNegligibleIdleShare) * std::chrono::duration<double>(kIdleSpan).count();
}

}  // namespace

void record_long_run(Operation operation, HostSide side, std::size_t size, Aspect aspect) {
  model::Measurement shape{.unit = model::Unit::microseconds,
                           .bytes = size,
                           .curve = {.operation = operation, .memory = side, .aspect = aspect},
                           .host_bound = is_host_bound(side)};
  auto& runs = kept<std::map<std::tuple<Operation, HostSide, std::size_t>, LongRun>>();
  LongRun& run = runs[{operation, side, size}];
  if (run.walls.empty()) run = long_run_of(shape);
  const auto commands = static_cast<double>(run.walls.size());

  Repeat figure;
  switch (aspect) {
    case Aspect::throughput:
      shape.unit = unit_for(size);
      figure = beside_witnesses(run.seconds() / commands, run);
      break;
    case Aspect::end_of_run:
      shape.unit = model::Unit::percent;
      figure.timing.wall = to_seconds(100 * end_over_start(run.walls), shape.unit, size);
      break;
    case Aspect::processor_time: figure = beside_witnesses(run.processor_seconds / commands, run); break;
    case Aspect::idle_time: figure.timing.wall = idle_processor_seconds(); break;
    case Aspect::median: throw std::logic_error("a long run has no curve of medians");
  }
  record(with_sample(shape, {figure}));
}

}  // namespace clgate::memory
