// Commands run no earlier, and calls return no sooner, than they may.

#include <set>

#include "support/gate.hpp"
#include "support/routes.hpp"
#include "support/rules.hpp"
#include "support/subsets.hpp"

namespace clgate::suites {
namespace {

using namespace std::chrono_literals;

constexpr const char* kEventRule = "Event Objects";
constexpr const char* kOrderRule = "Out-of-Order Execution of Kernels and Memory Object Commands";
constexpr std::size_t kSize = 8_KiB;
constexpr Range kPart{260, 5000};

/// A buffer that no command is still to write.
Tracked settled_buffer(std::size_t size = kSize) {
  Tracked tracked = track(Placement::device, size);
  drain(queue());
  return tracked;
}

cl::Event complete_event() {
  cl::UserEvent event(session().context());
  event.setStatus(CL_COMPLETE);
  return event;
}

/// The ways to wait for a command that was just enqueued.
enum class Wait { blocking, event, events, finish, flush_finish, marker, later_read };
constexpr auto names_of(Wait) {
  return std::array{"Blocking", "Event", "SeveralEvents", "Finish", "FlushAndFinish", "Marker", "LaterBlockingRead"};
}

void enqueue_and_wait(Wait wait, auto& command) {
  Events events(wait == Wait::events ? 2 : 1);
  if (wait == Wait::events) events.front() = complete_event();
  const bool by_event = wait == Wait::event || wait == Wait::events;
  command.enqueue({.blocking = wait == Wait::blocking, .event = by_event ? &events.back() : nullptr});
  if (wait == Wait::marker) queue().enqueueMarkerWithWaitList(nullptr, &events.back());
  if (by_event || wait == Wait::marker) cl::WaitForEvents(events);
  if (wait == Wait::flush_finish) queue().flush();
  if (wait == Wait::finish || wait == Wait::flush_finish) queue().finish();
  if (wait == Wait::later_read) {
    static cl_uint word;  // outlives a read that returns early
    queue().enqueueReadBuffer(make_buffer(Placement::copy_host, sizeof word), CL_TRUE, 0, sizeof word, &word);
  }
}

testing::AssertionResult waited_for(const Gate& gate) {
  if (gate.is_open()) return testing::AssertionSuccess();
  return violation("returned early", "the call returned while a user event still held back an earlier command");
}

auto wait_cases(const auto& commands) {
  return combine(commands, every<Wait>(), std::array{std::size_t{251}, 1_MiB})
      .profiles([first = commands.front()](auto command, Wait wait, std::size_t size) {
        return command == first || wait == Wait::blocking ? Profile::standard : one_in(2, command, wait, size);
      });
}

CLGATE_CONTRACT(Ordering, ReadIsDoneOnReturn, "When a blocking call or a wait returns, the data is on the host",
                wait_cases(std::array{Reader::read, Reader::read_rect, Reader::map}), .rule = "Flush and Finish") {
  const auto [reader, wait, size] = GetParam();
  const Tracked tracked = settled_buffer(size);
  Write earlier(Writer::kernel, tracked, tracked.whole());
  Read read(reader, tracked, tracked.whole());
  Gate gate;
  earlier.enqueue({.wait = gate.list()});

  gate.open_in(2ms);
  enqueue_and_wait(wait, read);

  ASSERT_TRUE(waited_for(gate));
  ASSERT_TRUE(read.is_right());
}

CLGATE_CONTRACT(Ordering, SourceIsFreeOnReturn, "When a blocking write or a wait returns, the source may be reused",
                combine(std::array{Writer::write, Writer::write_rect}, kMainSyncs, std::array{std::size_t{251}, 1_MiB}),
                .rule = rules::kTransfers) {
  const auto [writer, sync, size] = GetParam();
  const Tracked tracked = settled_buffer(size);
  Write earlier(Writer::kernel, tracked, tracked.whole());
  Write write(writer, tracked, tracked.whole());
  Gate gate;
  earlier.enqueue({.wait = gate.list()});

  gate.open_in(2ms);
  write.submit(sync);

  ASSERT_TRUE(is_intact(tracked));
}

CLGATE_CONTRACT(Ordering, BlockingWriteIsComplete, "A blocking write returns only when the command is complete",
                combine(std::array{Writer::write, Writer::write_rect}, std::array{std::size_t{251}, 1_MiB}),
                .rule = rules::kTransfers) {
  const auto [writer, size] = GetParam();
  require(session().capabilities().version >= 300, "older specifications let a write return once it has its source");
  const Tracked tracked = settled_buffer(size);
  Write write(writer, tracked, tracked.whole());
  Gate gate;

  gate.open_in(5ms);
  write.enqueue({.blocking = CL_TRUE, .wait = gate.list()});

  ASSERT_TRUE(waited_for(gate));
}

/// Enqueues behind user events, sets all but one, and sees that the command waits for that one too.
testing::AssertionResult waits_for_event(auto& command, std::size_t count, std::size_t held) {
  Gate gate;
  Gate others;
  Events list(count);
  list[held] = gate.event();
  // One of the others is still unset at the enqueue, and the rest are complete by then.
  if (count > 1) list[(held + 1) % count] = others.event();
  for (std::size_t index = 2; index < count; ++index) {
    list[(held + index) % count] = complete_event();
  }
  cl::Event event;
  command.enqueue({.wait = &list, .event = &event});
  others.open();
  let_commands_run(queue());

  const bool early = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE && !gate.is_open();
  gate.open();
  event.wait();
  if (!early) return testing::AssertionSuccess();
  return violation("ran early", fmt::format("it completed while event {} of {} was not set", held + 1, count));
}

/// The first, the middle and the last place of a wait list.
std::set<std::size_t> places_in(std::size_t count) { return {0, count / 2, count - 1}; }

auto list_lengths() { return numbered("Events", {1, 2, 3, 33}); }

CLGATE_CONTRACT(Ordering, WriterWaitsForList, "A command that writes waits for every event of its wait list",
                combine(every<Writer>(), list_lengths()), .rule = kEventRule) {
  const auto [writer, length] = GetParam();
  const Tracked tracked = settled_buffer();
  for (const std::size_t held : places_in(length.value)) {
    Write write(writer, tracked, kPart);

    ASSERT_TRUE(waits_for_event(write, length.value, held));

    ASSERT_TRUE(is_intact(tracked, Reader::read, kPart));
  }
}

CLGATE_CONTRACT(Ordering, ReaderWaitsForList, "A command that reads waits for every event of its wait list",
                combine(every<Reader>(), list_lengths()), .rule = kEventRule) {
  const auto [reader, length] = GetParam();
  const Tracked tracked = settled_buffer();
  for (const std::size_t held : places_in(length.value)) {
    Write(Writer::kernel, tracked, kPart).submit(Sync::finish);
    Read read(reader, tracked, kPart);

    ASSERT_TRUE(waits_for_event(read, length.value, held));

    ASSERT_TRUE(read.is_right());
  }
}

/// What orders a later command after an earlier one.
enum class Link { in_order, two_queues, two_queues_blocking, two_queues_barrier, event, barrier, marker };
constexpr auto names_of(Link) {
  return std::array{"InOrder",         "TwoQueues",         "TwoQueuesBlocking", "TwoQueuesBarrier",
                    "OutOfOrderEvent", "OutOfOrderBarrier", "OutOfOrderMarker"};
}

constexpr bool is_out_of_order(Link link) { return link >= Link::event; }

/// Holds the earlier command back while the later one has its chance to overtake it, and waits for both. Returns the
/// later one's queue, where an unmap may still follow.
cl::CommandQueue run_linked(Link link, auto& earlier, auto& later) {
  require(!is_out_of_order(link) || session().capabilities().out_of_order, "the device has no out-of-order queues");
  const Drained first(is_out_of_order(link) ? session().make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) : queue());
  const Drained second(link == Link::in_order || is_out_of_order(link) ? cl::CommandQueue(first)
                                                                       : session().make_queue(0));
  const bool blocks = link == Link::two_queues_blocking;
  Gate gate;
  Events between(1);
  const bool implied = link == Link::in_order || link == Link::barrier;
  earlier.enqueue({first, CL_FALSE, gate.list(), implied || link == Link::marker ? nullptr : &between.front()});
  if (link == Link::marker) first.enqueueMarkerWithWaitList(nullptr, &between.front());
  if (link == Link::barrier) first.enqueueBarrierWithWaitList();
  if (first() != second()) first.flush();
  if (link == Link::two_queues_barrier) second.enqueueBarrierWithWaitList(&between);

  if (blocks) gate.open_in(2ms);
  later.enqueue({second, blocks, implied || link == Link::two_queues_barrier ? nullptr : &between});

  if (!blocks) {
    let_commands_run(second);
    gate.open();
  }
  return second;
}

CLGATE_CONTRACT(Ordering, ReadFollowsWrite, "A read sees an earlier write that a user event held back",
                combine(every<Writer>(), every<Reader>(), every<Link>())
                    .where([](Writer writer, Reader, Link link) { return !maps(writer) || !is_out_of_order(link); })
                    .pairwise(),
                .rule = kOrderRule) {
  const auto [writer, reader, link] = GetParam();
  const Tracked tracked = settled_buffer();
  Write write(writer, tracked, kPart);
  std::optional<Drained> after_unmap;
  Read read(reader, tracked, tracked.whole());

  after_unmap.emplace(run_linked(link, write, read));

  ASSERT_TRUE(read.is_right());
}

/// No command may use a buffer that is mapped for writing, so a later map cannot be prepared.
constexpr std::array kLaterWriters{Writer::write, Writer::write_rect, Writer::fill,
                                   Writer::copy,  Writer::copy_rect,  Writer::kernel};

CLGATE_CONTRACT(Ordering, WriteFollowsWrite, "A write replaces an earlier write that a user event held back",
                combine(std::array{Writer::kernel, Writer::write, Writer::fill}, kLaterWriters, every<Link>())
                    .profiles([](auto... values) { return one_in(3, values...); }),
                .rule = kOrderRule) {
  const auto [earlier_writer, later_writer, link] = GetParam();
  const Tracked tracked = settled_buffer();
  Write earlier(earlier_writer, tracked, tracked.whole());
  Write later(later_writer, tracked, kPart);

  run_linked(link, earlier, later);

  ASSERT_TRUE(is_intact(tracked));
}

CLGATE_CONTRACT(Ordering, WriteFollowsRead, "A read that a user event held back does not see a later write",
                combine(std::array{Reader::read, Reader::read_rect, Reader::copy, Reader::kernel}, kLaterWriters,
                        every<Link>())
                    .profiles([](Reader reader, Writer writer, Link link) {
                      return link == Link::in_order ? one_in(2, reader, writer) : one_in(12, reader, writer, link);
                    }),
                .rule = kOrderRule) {
  const auto [reader, writer, link] = GetParam();
  const Tracked tracked = settled_buffer();
  const std::vector<std::byte> before(tracked.expected.begin(), tracked.expected.end());
  Read read(reader, tracked, tracked.whole());
  Write write(writer, tracked, kPart);

  run_linked(link, read, write);

  ASSERT_TRUE(holds(read.bytes(), before));
  ASSERT_TRUE(is_intact(tracked)) << "afterwards";
}

// It overwrites the source of a pending write, which the specification leaves undefined. No answer is wrong.
CLGATE_TRAIT(Ordering, WriteTakesSourceEarly,
             "Whether a non-blocking write takes its source before its wait list fires (undefined behaviour)",
             combine(std::array{std::size_t{256}, 1_MiB})) {
  const auto [size] = GetParam();
  const Tracked tracked = settled_buffer(size);
  const Pattern at_enqueue = next_pattern();
  HostBlock source(size, {});
  at_enqueue.write(source.bytes());
  Gate gate(2s);
  queue().enqueueWriteBuffer(tracked.buffer, CL_FALSE, 0, size, source.lend_to(queue()), gate.list());
  if (gate.is_open()) {
    return record({.value = "blocks", .evidence = "data", .meaning = "a non-blocking write blocks on its wait list"});
  }
  next_pattern().write(source.bytes());
  gate.open();

  const bool early = at_enqueue.matches(read_back(tracked.buffer, tracked.whole()));

  record({.value = early ? "early" : "late",
          .evidence = "data",
          .meaning =
              fmt::format("a non-blocking write takes its source {} its wait list fires", early ? "before" : "after")});
}

}  // namespace
}  // namespace clgate::suites
