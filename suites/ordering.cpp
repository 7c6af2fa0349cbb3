// Commands run no earlier, and calls return no sooner, than they may.

#include <set>

#include "memory/sample_command.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kSize = 8_KiB;
constexpr Range kPart{260, 5000};

/// A buffer that no command is still to write.
Buffer settled_buffer(std::size_t size = kSize) {
  Buffer buffer(Placement::device, size);
  drain(queue());
  return buffer;
}

Region part_of(const Object& object) { return object.is_linear() ? kPart : object.inside(); }

/// Cases on the other kinds of object, of which `standard` has one in `period` for a usual kind, and else a third of
/// that.
auto on_more_kinds(std::size_t period, const auto& routes, const auto&... axes) {
  return combine(routes, axes...).profiles([=](const auto& on, const auto&... values) {
    return one_in(is_usual(on.kind) ? period : 3 * period, on, values...);
  });
}

void issue(auto& command, const Call& call) {
  const QueueReference reference(call.queue);
  command.enqueue(call);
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
  issue(command, {.blocking = wait == Wait::blocking, .event = by_event ? &events.back() : nullptr});
  if (wait == Wait::marker) queue().enqueueMarkerWithWaitList(nullptr, &events.back());
  if (by_event || wait == Wait::marker) cl::WaitForEvents(events);
  if (wait == Wait::flush_finish) queue().flush();
  if (wait == Wait::finish || wait == Wait::flush_finish) queue().finish();
  if (wait == Wait::later_read) {
    static cl_uint word;  // outlives a read that returns early
    queue().enqueueReadBuffer(Buffer(Placement::copy_host, sizeof word), CL_TRUE, 0, sizeof word, &word);
  }
}

auto wait_cases(const Readers& readers) {
  return combine(on_buffer(readers), every<Wait>(), std::array{std::size_t{251}, 1_MiB})
      .profiles([first = readers.front()](const On<Reader>& on, Wait wait, std::size_t size) {
        return on.what == first || wait == Wait::blocking ? Profile::standard : one_in(2, on, wait, size);
      })
      .plus(combine(on_other_kinds<Reader>(true), every<Wait>(), std::array{64_KiB})
                .profiles([](const On<Reader>& on, Wait wait, std::size_t) {
                  return wait == Wait::blocking ? usual_or_one_in(2, on) : one_in(is_usual(on.kind) ? 3 : 15, on, wait);
                }));
}

CLGATE_CONTRACT(Ordering, ReadIsDoneOnReturn, "When a blocking call or a wait returns, the data is on the host",
                wait_cases({Command::read, Command::read_rect, Command::map}), .rule = rules::kFinishing) {
  const auto& [on, wait, size] = GetParam();
  const auto object = settled_object(on.kind, size);
  Write earlier(command_for(on.kind, Action::kernel), *object, object->whole());
  Read read(on.what, *object, object->whole());
  UserEventBlock block;
  issue(earlier, {.wait = block.list()});

  block.open_in(2ms);
  enqueue_and_wait(wait, read);

  assert_that(waited_for(block));
  assert_that(read.is_right());
}

std::vector<On<Writer>> other_transfers() {
  std::vector<On<Writer>> writers = on_other_kinds<Writer>(true);
  std::erase_if(writers, [](const On<Writer>& on) { return on.what.action() != Action::write; });
  return writers;
}

CLGATE_CONTRACT(Ordering, SourceIsFreeOnReturn, "When a blocking write or a wait returns, the source may be reused",
                combine(on_buffer(Writers{Command::write, Command::write_rect}), kMainSyncs,
                        std::array{std::size_t{251}, 1_MiB})
                    .plus(on_more_kinds(1, other_transfers(), kMainSyncs, std::array{48_KiB})),
                .rule = rules::kTransfers) {
  const auto& [on, sync, size] = GetParam();
  const auto object = settled_object(on.kind, size);
  Write earlier(command_for(on.kind, Action::kernel), *object, object->whole());
  Write write(on.what, *object, object->whole());
  UserEventBlock block;
  issue(earlier, {.wait = block.list()});

  block.open_in(2ms);
  write.submit(sync);

  assert_that(is_intact(*object));
}

CLGATE_CONTRACT(Ordering, BlockingWriteIsComplete, "A blocking write returns only when the command is complete",
                combine(Writers{Command::write, Command::write_rect}, std::array{std::size_t{251}, 1_MiB}),
                .rule = rules::kTransfers) {
  const auto [writer, size] = GetParam();
  require(session().capabilities().version >= 300, "older specifications let a write return once it has its source");
  const Buffer buffer = settled_buffer(size);
  Write write(writer, buffer, buffer.whole());
  UserEventBlock block;

  block.open_in(5ms);
  issue(write, {.blocking = CL_TRUE, .wait = block.list()});

  assert_that(waited_for(block));
}

/// The first, the middle and the last place of a wait list.
std::set<std::size_t> places_in(std::size_t count) { return {0, count / 2, count - 1}; }

template <class Route>
auto list_cases() {
  return combine(on_buffer(Route::all()), numbered("Events", {1, 2, 3, 33}))
      .plus(combine(on_other_kinds<Route>(), numbered("Events", {2, 33}))
                .profiles([](const On<Route>& on, const Numbered& length) {
                  return length.value == 2 ? usual_or_one_in(4, on) : Profile::deep;
                }));
}

CLGATE_CONTRACT(Ordering, WriterWaitsForList, "A command that writes waits for every event of its wait list",
                list_cases<Writer>(), .rule = rules::kEvents) {
  const auto& [on, length] = GetParam();
  const auto object = settled_object(on.kind, kSize);
  for (const std::size_t held : places_in(length.value)) {
    Write write(on.what, *object, part_of(*object));

    assert_that(waits_for_event([&](const Call& call) { write.enqueue(call); }, length.value, held));

    assert_that(is_intact(*object, {}, kPart));
  }
}

CLGATE_CONTRACT(Ordering, ReaderWaitsForList, "A command that reads waits for every event of its wait list",
                list_cases<Reader>(), .rule = rules::kEvents) {
  const auto& [on, length] = GetParam();
  const auto object = settled_object(on.kind, kSize);
  for (const std::size_t held : places_in(length.value)) {
    if (object->is_linear()) {
      write_by(command_for(on.kind, Action::kernel), *object, kPart, Sync::finish);
    } else {
      write_by(Command::write_image, *object, part_of(*object), Sync::event);
    }
    Read read(on.what, *object, part_of(*object));

    assert_that(waits_for_event([&](const Call& call) { read.enqueue(call); }, length.value, held));

    assert_that(read.is_right());
  }
}

CLGATE_CONTRACT(Ordering, OthersWaitForList, "A migration and a queued free wait for every event of their wait lists",
                combine(cells_where([](const CommandInfo& row, ObjectKind) { return row.action >= Action::migrate; })),
                .rule = rules::kEvents) {
  SampleCommand command(std::get<Cell>(GetParam()), kSize);
  for (const std::size_t held : places_in(3)) {
    command.prepare();

    assert_that(waits_for_event([&](const Call& call) { command.issue(call); }, 3, held));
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
  const Drained first(is_out_of_order(link) ? out_of_order_queue() : queue());
  const Drained second(link == Link::in_order || is_out_of_order(link) ? cl::CommandQueue(first)
                                                                       : session().make_queue(0));
  const bool blocks = link == Link::two_queues_blocking;
  UserEventBlock block;
  Events between(1);
  const bool implied = link == Link::in_order || link == Link::barrier;
  issue(earlier, {first, CL_FALSE, block.list(), implied || link == Link::marker ? nullptr : &between.front()});
  if (link == Link::marker) first.enqueueMarkerWithWaitList(nullptr, &between.front());
  if (link == Link::barrier) first.enqueueBarrierWithWaitList();
  if (first() != second()) first.flush();
  if (link == Link::two_queues_barrier) second.enqueueBarrierWithWaitList(&between);

  if (blocks) block.open_in(2ms);
  issue(later, {second, blocks, implied || link == Link::two_queues_barrier ? nullptr : &between});

  if (!blocks) {
    let_commands_run(second);
    block.open();
  }
  return second;
}

bool can_follow(const On<Writer>& on, const Reader& reader, Link link) {
  return takes(on.kind, reader.command) && (on.what.action() != Action::unmap || !is_out_of_order(link));
}

std::vector<Reader> every_reader() {
  std::vector<Reader> readers;
  for (const Storage storage : {Storage::buffer, Storage::image, Storage::svm, Storage::usm})
    std::ranges::copy(Reader::all(storage), std::back_inserter(readers));
  return readers;
}

CLGATE_CONTRACT(Ordering, ReadFollowsWrite, "A read sees an earlier write that a user event held back",
                combine(on_buffer(Writer::all()), Reader::all(), every<Link>())
                    .where(can_follow)
                    .pairwise()
                    .plus(combine(on_other_kinds<Writer>(), every_reader(),
                                  std::array{Link::in_order, Link::two_queues, Link::event})
                              .where(can_follow)
                              .profiles([](const On<Writer>& on, const Reader& reader, Link link) {
                                // `standard` takes one case in 7 of the usual kinds and one in 49 of the others. The
                                // factors spread that sample over writers, readers and links.
                                return one_in(is_usual(on.kind) ? 7 : 49, on.rank() * 3, reader.rank() * 8,
                                              rank_of(link) * 9);
                              })),
                .rule = rules::kOutOfOrder) {
  const auto& [on, reader, link] = GetParam();
  const auto object = settled_object(on.kind, kSize);
  Write write(on.what, *object, part_of(*object));
  std::optional<Drained> after_unmap;
  if (on.what.action() == Action::unmap && reader.action() == Action::map) meet({sequence::kMapBehindUnmap});
  Read read(reader, *object, object->whole());

  after_unmap.emplace(run_linked(link, write, read));

  assert_that(read.is_right());
}

/// No command may use a buffer that is mapped for writing, so a later map cannot be prepared.
Writers later_writers() {
  Writers writers = Writer::all();
  std::erase_if(writers, [](const Writer& writer) { return writer.action() == Action::unmap; });
  return writers;
}

CLGATE_CONTRACT(
    Ordering, WriteFollowsWrite, "A write replaces an earlier write that a user event held back",
    combine(Writers{Command::kernel, Command::write, Command::fill}, later_writers(), every<Link>()).one_in(3),
    .rule = rules::kOutOfOrder) {
  const auto [earlier_writer, later_writer, link] = GetParam();
  const Buffer buffer = settled_buffer();
  Write earlier(earlier_writer, buffer, buffer.whole());
  Write later(later_writer, buffer, kPart);

  run_linked(link, earlier, later);

  assert_that(is_intact(buffer));
}

CLGATE_CONTRACT(Ordering, WriteFollowsRead, "A read that a user event held back does not see a later write",
                combine(Readers{Command::read, Command::read_rect, Command::copy, Command::kernel}, later_writers(),
                        every<Link>())
                    .profiles([](const Reader& reader, const Writer& writer, Link link) {
                      return link == Link::in_order ? one_in(2, reader, writer) : one_in(12, reader, writer, link);
                    }),
                .rule = rules::kOutOfOrder) {
  const auto [reader, writer, link] = GetParam();
  const Buffer buffer = settled_buffer();
  const std::vector<std::byte> before(buffer.expected().begin(), buffer.expected().end());
  Read read(reader, buffer, buffer.whole());
  Write write(writer, buffer, kPart);

  run_linked(link, read, write);

  assert_that(holds(read.bytes(), before));
  assert_that(is_intact(buffer), "afterwards");
}

// It overwrites the source of a pending write, which the specification leaves undefined. No answer is wrong.
CLGATE_TRAIT(Ordering, WriteTakesSourceEarly,
             "Whether a non-blocking write takes its source before its wait list fires (undefined behaviour)",
             combine(std::array{std::size_t{256}, 1_MiB})) {
  const auto [size] = GetParam();
  const Buffer buffer = settled_buffer(size);
  const Pattern at_enqueue = next_pattern();
  HostBlock source(size, at_enqueue);
  UserEventBlock block(2s);
  queue().enqueueWriteBuffer(buffer, CL_FALSE, 0, size, source.lend_to(queue()), block.list());
  if (block.is_open()) {
    return record({.value = "blocks", .evidence = "data", .meaning = "a non-blocking write blocks on its wait list"});
  }
  next_pattern().write(source.bytes());
  block.open();

  const bool early = at_enqueue.matches(read_back(buffer, buffer.whole()));

  record({.value = early ? "early" : "late",
          .evidence = "data",
          .meaning =
              fmt::format("a non-blocking write takes its source {} its wait list fires", early ? "before" : "after")});
}

}  // namespace
}  // namespace clgate::suites
