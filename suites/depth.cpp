// Thousands of commands and events at once, and threads that set, enqueue and release them at once.

#include <future>

#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

/// Above 2,048 and 4,096, at which rings and tables tend to end.
constexpr std::size_t kCommands = 4200;
constexpr std::size_t kSlot = 4;

enum class Order { in_order, out_of_order };
constexpr auto names_of(Order) { return std::array{"InOrder", "OutOfOrder"}; }

cl::CommandQueue queue_in(Order order) {
  if (order == Order::in_order) return session().make_queue(0);
  meet({"out-of-order"});
  return out_of_order_queue();
}

/// A driver may block an enqueue once its queue is full.
void let_go(UserEventBlock& block) {
  if (block.is_open()) return leave_out("the full depth, since the first commands ran before the last were enqueued");
  block.open();
}

/// Buffers and host memory of many slots, each of which one command moves.
class Slots {
 public:
  Slots(Command command, std::size_t count)
      : command_(command),
        source_(Placement::copy_host, count * kSlot),
        target_(Placement::copy_host, count * kSlot),
        host_(source_, source_.whole()) {
    if (command == Command::read) std::ranges::fill(host_.bytes(), std::byte{});
    std::ranges::copy(source_.expected(), target_.expected().begin());
    drain(queue());
  }

  void move(std::size_t slot, const Call& call) {
    const std::size_t offset = slot * kSlot;
    Operand from = source_.at({offset});
    Operand to = target_.at({offset});
    from.pointer = to.pointer = &host_.bytes()[offset];
    enqueue(command_, {from, to, {kSlot, 1, 1}, host_.bytes().subspan(offset, kSlot)}, call);
  }

  Assertion have_all_moved() const {
    return command_ == Command::read ? holds(host_.bytes(), source_.expected()) : is_intact(target_);
  }

 private:
  Command command_;
  Buffer source_;
  Buffer target_;
  HostBlock host_;
};

constexpr std::array kMovers{Command::write, Command::read, Command::copy, Command::fill};

enum class Start { at_once, held };
constexpr auto names_of(Start) { return std::array{"AtOnce", "Held"}; }

CLGATE_CONTRACT(Depth, EveryCommandRuns, "Of thousands of commands that are pending at once, each runs",
                combine(kMovers, every<Order>(), every<Start>()).pairwise(), .rule = rules::kFinishing) {
  const auto [command, order, start] = GetParam();
  Slots slots(command, kCommands);
  {
    const Drained own(queue_in(order));
    std::optional<UserEventBlock> block;
    if (start == Start::held) own.enqueueBarrierWithWaitList(block.emplace().list());

    for (std::size_t slot = 0; slot < kCommands; ++slot) slots.move(slot, {own});
    if (block) let_go(*block);
    own.finish();
  }

  assert_that(slots.have_all_moved());
}

CLGATE_CONTRACT(Depth, ChainKeepsItsOrder, "Thousands of commands that each wait for the last one's event run in turn",
                combine(every<Order>()), .rule = rules::kEvents) {
  const auto [order] = GetParam();
  const Buffer buffer(Placement::copy_host, (kCommands + 1) * kSlot);
  model::tile(buffer.expected(), kSlot);
  drain(queue());
  {
    const std::array queues{Drained(queue_in(order)), Drained(queue_in(order))};
    UserEventBlock block;
    Events last = *block.list();

    // The chain changes queues now and then, and each queue is flushed before the other waits for it.
    for (std::size_t link = 0; link < kCommands; ++link) {
      const cl::CommandQueue& on = queues.at(link / 64 % 2);
      cl::Event next;
      enqueue(Command::copy, {buffer.at({link * kSlot}), buffer.at({(link + 1) * kSlot}), {kSlot, 1, 1}},
              {on, CL_FALSE, &last, &next});
      if (link % 64 == 63 || link + 1 == kCommands) on.flush();
      last = {next};
    }
    let_go(block);
    last.front().wait();
  }

  assert_that(is_intact(buffer));
}

CLGATE_CONTRACT(Depth, LongListIsWaitedFor, "A command waits for each event of a list of a thousand",
                combine(numbered("Held", {0, 500, 999})), .rule = rules::kEvents) {
  const Buffer buffer(Placement::device, 4_KiB);
  Write write(Command::fill, buffer, buffer.whole());

  assert_that(waits_for_event([&](const Call& call) { write.enqueue(call); }, 1000, std::get<0>(GetParam()).value));

  assert_that(is_intact(buffer));
}

enum class QueueUse { own, shared };
constexpr auto names_of(QueueUse) { return std::array{"OwnQueues", "SharedQueue"}; }

CLGATE_CONTRACT(Threads, EventsAreSetWhileOthersEnqueue,
                "One thread sets and releases the events that hold transfers back, while another enqueues more",
                combine(kMovers, every<QueueUse>()), .rule = rules::kThreads) {
  constexpr std::size_t kRounds = 200;
  const auto [command, use] = GetParam();
  meet({"user-event"});
  if (use == QueueUse::shared) meet({sequence::kSharedQueue});
  Slots held(command, kRounds);
  Slots others(command, kRounds);
  {
    const Drained first(session().make_queue());
    const Drained second(use == QueueUse::shared ? static_cast<const cl::CommandQueue&>(first)
                                                 : session().make_queue());
    Events gates(kRounds);
    Events transfers(kRounds);
    std::atomic<std::size_t> enqueued = 0;
    auto setter = std::async(std::launch::async, [&] {
      for (std::size_t round = 0; round < kRounds; ++round) {
        while (enqueued <= round) std::this_thread::yield();
        if (gates[round]() != nullptr) clSetUserEventStatus(gates[round](), CL_COMPLETE);
        gates[round] = transfers[round] = cl::Event();
      }
    });
    // Whatever goes wrong, the setter must come to its end.
    const std::shared_ptr<void> at_end(nullptr, [&](void*) { enqueued = kRounds; });

    for (std::size_t round = 0; round < kRounds; ++round) {
      const Events gate{gates[round] = cl::UserEvent(session().context())};
      held.move(round, {first, CL_FALSE, &gate, &transfers[round]});
      enqueued = round + 1;
      others.move(round, {second});
      second.flush();
    }
  }

  assert_that(held.have_all_moved());
  assert_that(others.have_all_moved());
}

}  // namespace
}  // namespace clgate::suites
