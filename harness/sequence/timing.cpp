#include "sequence/timing.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "os/stopwatch.hpp"

namespace clgate::sequence {
namespace {

/// A wait holds the time of all the commands since the last one. It counts as often as they do, by the mean of their
/// bytes.
class TimedDriver : public Driver {
 public:
  explicit TimedDriver(Driver& driver) : driver_(driver) {}

  double seconds() const { return seconds_; }

  std::uint8_t* allocate(Size size, HostMemory kind) override { return driver_.allocate(size, kind); }
  void protect(std::uint8_t* address) override { driver_.protect(address); }
  bool is_complete(Id command) override { return driver_.is_complete(command); }

  std::uint8_t* call(const PlannedCall& call, std::uint8_t* host) override {
    const CommandSpec& command = call.command;
    if (is_enqueued(command.op)) add_to_pending(command);
    const os::Stopwatch stopwatch;
    std::uint8_t* const mapped = driver_.call(call, host);
    if (blocks(command)) {
      count_wait(stopwatch.seconds());
    } else {
      seconds_ += stopwatch.seconds() * static_cast<double>(command.times);
    }
    return mapped;
  }

  void sync(const SyncStep& sync) override {
    const os::Stopwatch stopwatch;
    driver_.sync(sync);
    count_wait(stopwatch.seconds());
  }

 private:
  void add_to_pending(const CommandSpec& command) {
    // What a command costs with no bytes to move, in bytes.
    constexpr Size kFixedCost = 64 << 10;
    // A command that does not count must not run beside one that does, or each would hide in the other's time.
    if ((command.times == 0) != (counted_bytes_ == 0)) finish_queues();
    if (std::exchange(has_waited_, false)) pending_bytes_ = counted_bytes_ = 0;
    const auto bytes = static_cast<double>(model::volume(command.box()) + kFixedCost);
    pending_bytes_ += bytes;
    counted_bytes_ += bytes * static_cast<double>(command.times);
    busy_queues_.insert(command.queue);
  }

  void count_wait(double seconds) {
    if (pending_bytes_ > 0) seconds_ += seconds * counted_bytes_ / pending_bytes_;
    has_waited_ = true;
  }

  void finish_queues() {
    for (const Id queue : busy_queues_) sync({SyncStep::Kind::flush, queue});
    for (const Id queue : busy_queues_) sync({SyncStep::Kind::finish, queue});
    busy_queues_.clear();
  }

  Driver& driver_;
  std::set<Id> busy_queues_;
  double pending_bytes_ = 0;
  double counted_bytes_ = 0;  ///< the same, each as often as its command counts
  bool has_waited_ = false;
  double seconds_ = 0;
};

/// Commands would run unseen while the host prepares or compares data. So each command's own host memory is filled
/// before the first call and compared after the last. Only a mapping has to be used in its time.
void move_host_work_aside(Plan& plan) {
  std::set<Id> blocks;
  for (const PlannedBlock& block : plan.blocks) blocks.insert(block.id);
  std::ranges::stable_sort(plan.steps, {}, [&](const Step& step) {
    if (const auto* store = std::get_if<Store>(&step); store != nullptr && blocks.contains(store->memory))
      return store->run.seed == store->memory ? -1 : 1;
    const auto* bytes = std::get_if<ExpectBytes>(&step);
    return bytes != nullptr && blocks.contains(bytes->command) ? 1 : 0;
  });
}

}  // namespace

double time_of(Plan plan, Driver& driver) {
  move_host_work_aside(plan);
  TimedDriver timed(driver);
  if (const auto failure = execute(plan, timed)) throw model::Observation(*failure);
  return timed.seconds();
}

Load load_of(const Sequence& sequence, bool maps_copy) {
  // Below this mean size, the fixed cost of the commands outweighs their bytes.
  constexpr double kSmallestRate = 64 << 10;
  Load load;
  double total = 0;
  double squares = 0;
  for (const CommandSpec& command : sequence.commands) {
    const Op op = command.op;
    const auto times = static_cast<double>(command.times);
    const bool takes_host_data = has_host_memory(command) && command.placement != Placement::use_host;
    const bool moves = is_map(op) ? maps_copy : takes_host_data || (is_enqueued(op) && op != Op::unmap);
    const auto bytes = moves ? static_cast<double>(model::volume(command.box())) : 0;
    load.has_pageable_memory |= times > 0 && has_host_memory(command) && command.host != HostMemory::pinned;
    load.operations += times;
    total += times * bytes;
    squares += times * bytes * bytes;
  }
  const double mean = total / load.operations;
  load.bytes = static_cast<Size>(mean < kSmallestRate ? std::max(mean, 1.0) : squares / total);
  if (mean >= kSmallestRate) load.operations = total / static_cast<double>(load.bytes);
  return load;
}

}  // namespace clgate::sequence
