// When the callback of an event runs, what it may count on, and what it may do.

#include <deque>
#include <mutex>

#include "memory/memory_use.hpp"
#include "memory/sample_command.hpp"
#include "memory/suite.hpp"

namespace clgate::suites {
namespace {

/// A callback of an event. It does nothing if a faulty driver calls it after the end of its scope.
class Callback {
 public:
  /// `look` must make no OpenCL call that blocks.
  Callback(
      cl::Event event, cl_int status, std::function<Assertion()> look = [] { return Assertion{}; })
      : state_(&kept_states().emplace_back()), status_(status) {
    state_->look = std::move(look);
    event.setCallback(status, run, state_);
  }
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;
  ~Callback() {
    const std::lock_guard lock(state_->mutex);
    state_->look = nullptr;
  }

  bool has_run() const { return state_->runs > 0; }
  std::size_t claim_not_run() const { return device::claim_called(state_, false); }

  /// Waits for it, and gives what it found or throws what it threw.
  Assertion result() const {
    const char* const when = status_ == CL_COMPLETE  ? "CL_COMPLETE"
                             : status_ == CL_RUNNING ? "CL_RUNNING"
                                                     : "CL_SUBMITTED";
    if (!comes_true([this] { return has_run(); }, 2))
      return {"no callback", fmt::format("the callback for {} did not run", when), device::claim_called(state_, true)};
    const std::lock_guard lock(state_->mutex);
    if (state_->runs > 1)
      return {"called twice", fmt::format("the callback for {} ran {} times", when, state_->runs.load())};
    // One that is set late may be told of a later status.
    if (state_->status > status_ || state_->status < CL_COMPLETE)
      return {"wrong status", fmt::format("the callback for {} was given the status {}", when, state_->status)};
    if (state_->thrown) std::rethrow_exception(state_->thrown);
    return state_->is_right;
  }

 private:
  struct State {
    std::mutex mutex;
    std::function<Assertion()> look;
    Assertion is_right;
    std::exception_ptr thrown;
    cl_int status = CL_QUEUED;
    std::atomic<int> runs = 0;
  };

  static std::deque<State>& kept_states() {
    static auto* const states = new std::deque<State>;
    return *states;
  }

  static void run(cl_event, cl_int status, void* given) {
    State& state = *static_cast<State*>(given);
    const std::lock_guard lock(state.mutex);
    state.status = status;
    ++state.runs;  // first, so that the waiter stops polling the driver, and a hang is put down to `look`
    try {
      if (state.look) state.is_right = state.look();
    } catch (...) {
      state.thrown = std::current_exception();  // it must not pass through the driver
    }
  }

  State* state_;
  cl_int status_;
};

/// Holds the command that `issue` enqueues back until its callback is set, and gives what that found. A flush may block
/// until the command is complete, so one belongs in `while_held`, which runs when the callback is already set.
Assertion holds_in_callback(const std::function<void(const Call&)>& issue, const std::function<Assertion()>& look,
                            const std::function<void(const cl::Event&)>& while_held = nullptr) {
  UserEventBlock block;
  cl::Event event;
  issue({.wait = block.list(), .event = &event});
  const Callback callback(event, CL_COMPLETE, look);
  queue().flush();
  if (while_held) while_held(event);
  block.open();
  return callback.result();
}

auto enqueue_of(auto& command) {
  return [&command](const Call& call) { command.enqueue(call); };
}

template <class Route>
auto callback_cases(const std::vector<On<Route>>& routes) {
  return combine(routes, std::array{4_KiB, 1_MiB}).profiles([](const On<Route>& on, std::size_t size) {
    return size == 1_MiB ? usual_or_one_in(3, on) : is_usual(on.kind) ? Profile::standard : Profile::deep;
  });
}

CLGATE_CONTRACT(Callback, ReadIsDone, "When the callback of a read or a map runs, the data is on the host",
                callback_cases(on_every_kind<Reader>(true)), .rule = rules::kEvents) {
  const auto& [on, size] = GetParam();
  const auto object = settled_object(on.kind, size);
  Read read(on.what, *object, object->whole());

  assert_that(holds_in_callback(enqueue_of(read), [&] { return read.is_right(); }));
}

bool is_open_to_host(ObjectKind kind) { return !needs_map(kind) && kind != ObjectKind::usm_device; }

std::vector<On<Writer>> writers_seen_by_host() {
  std::vector<On<Writer>> writers = on_every_kind<Writer>();
  std::erase_if(writers, [](const On<Writer>& on) {
    return on.what.action() == Action::unmap || (on.what.action() != Action::write && !is_open_to_host(on.kind));
  });
  return writers;
}

CLGATE_CONTRACT(
    Callback, WriteIsDone,
    "When the callback of a write runs, its source may be reused, and memory that needs no map has the data",
    callback_cases(writers_seen_by_host()), .rule = rules::kEvents) {
  const auto& [on, size] = GetParam();
  const auto object = settled_object(on.kind, size);
  Write write(on.what, *object, object->whole());
  const ConstBytes shared(static_cast<const std::byte*>(object->at({}).pointer),
                          is_open_to_host(on.kind) ? object->size : 0);
  const ConstBytes expected = object->expected({0, shared.size()});

  assert_that(holds_in_callback(enqueue_of(write), [&] {
    write.reuse_source();
    return holds(shared, expected);
  }));

  assert_that(is_intact(*object));
}

CLGATE_CONTRACT(Callback, RunsOnceInItsTurn,
                "Each callback of a command runs once, also if it is set late, and none is told of completion early",
                sampled_cells(6), .rule = rules::kEvents) {
  SampleCommand command(std::get<Cell>(GetParam()), 4_KiB);
  command.prepare();
  UserEventBlock block;
  cl::Event event;
  command.issue({.wait = block.list(), .event = &event});
  const std::array early{Callback(event, CL_COMPLETE), Callback(event, CL_COMPLETE), Callback(event, CL_RUNNING),
                         Callback(event, CL_SUBMITTED)};
  let_commands_run(queue());

  if (early.front().has_run() && !block.is_open())
    fail("ran early", "the callback for CL_COMPLETE ran while a user event held the command back",
         early.front().claim_not_run());
  block.open();
  event.wait();
  const Callback late(event, CL_COMPLETE);
  event = cl::Event();

  for (const Callback& callback : early) assert_that(callback.result());
  assert_that(late.result(), "set after the command was complete");
  command.conclude();
}

/// How a callback starts a command: it enqueues it, or completes a user event that holds it back in one of three ways.
enum class Trigger { enqueue, wait_list, barrier, marker };
constexpr auto names_of(Trigger) { return std::array{"Enqueue", "WaitList", "Barrier", "Marker"}; }

/// A kernel writes the object, and its callback starts the read on the `second` queue.
void assert_callback_starts(const Reader& reader, const Object& object, Trigger trigger,
                            const cl::CommandQueue& second) {
  Write write(command_for(object.kind, Action::kernel), object, object.whole());
  Read read(reader, object, object.whole());
  UserEventBlock until_callback;
  Events waits = trigger == Trigger::wait_list ? *until_callback.list() : Events{};
  const auto enqueue_read = [&] {
    if (trigger == Trigger::barrier) second.enqueueBarrierWithWaitList(until_callback.list());
    if (trigger == Trigger::marker) second.enqueueMarkerWithWaitList(until_callback.list());
    read.enqueue({.queue = second, .wait = waits.empty() ? nullptr : &waits});
    second.flush();
  };
  const auto enqueue_ahead = [&](const cl::Event& written) {
    if (trigger == Trigger::enqueue) return;
    waits.push_back(written);  // "Shared OpenCL Objects" asks this while another queue has yet to write the object
    enqueue_read();
  };
  const auto start_read = [&] {
    if (trigger == Trigger::enqueue) {
      enqueue_read();
    } else {
      if (until_callback.is_open()) inconclusive("the callback came too late to be what let the read run");
      until_callback.open();
    }
    return Assertion{};
  };

  assert_that(holds_in_callback(enqueue_of(write), start_read, enqueue_ahead));

  drain(second);
  assert_that(read.is_right());
}

CLGATE_CONTRACT(
    Callback, StartsNextCommand,
    "A command that a callback enqueues, or lets run by a user event, sees what the finished one wrote",
    combine(on_every_kind<Reader>(true), every<Trigger>()).profiles([](const On<Reader>& on, Trigger trigger) {
      const bool is_plain = is_usual(on.kind) && on.what == command_for(on.kind, Action::read);
      return is_plain ? Profile::standard : one_in(is_usual(on.kind) ? 4 : 12, on, trigger);
    }),
    .rule = rules::kEvents) {
  const auto& [on, trigger] = GetParam();
  const auto object = make_object(on.kind, 8_KiB);
  write_by(command_for(on.kind, Action::kernel), *object, object->whole(), Sync::finish);  // this builds the kernel
  const Drained second(session().make_queue());

  for (int round = 0; round < 3; ++round) {
    assert_callback_starts(on.what, *object, trigger, second);
    drain(second);  // of the unmap, if the read was a map
  }
}

CLGATE_CONTRACT(Regression, CallbackChainsToOwnEvent,
                "A callback can make a command of another queue wait for the callback's own event", combine(),
                .rule = rules::kEvents) {
  const auto object = make_object(ObjectKind::buffer, 4_KiB);
  Write write(Command::write, *object, object->whole());
  Read read(Command::read, *object, object->whole());
  const Drained second(session().make_queue());
  Events written;
  const auto enqueue_write = [&](const Call& call) {
    write.enqueue(call);
    written = {*call.event};
  };

  assert_that(holds_in_callback(enqueue_write, [&] {
    read.enqueue({.queue = second, .wait = &written});
    return Assertion{};
  }));

  drain(second);
  assert_that(read.is_right());
}

CLGATE_CONTRACT(Callback, ReleasesObjects, "A callback can give up the last references to the objects of its command",
                combine(cells_that_may_release()).profiles([](const Cell& cell) { return usual_or_one_in(9, cell); }),
                .rule = rules::kReleasing) {
  Destructors destructors;
  {
    SampleCommand command(std::get<Cell>(GetParam()), 4_KiB);
    command.watch_used(destructors);
    command.prepare();

    assert_that(holds_in_callback([&](const Call& call) { command.issue(call); },
                                  [&] {
                                    command.release_objects();
                                    return Assertion{};
                                  }));
  }

  assert_that(all_destroyed(destructors));
}

}  // namespace
}  // namespace clgate::suites
