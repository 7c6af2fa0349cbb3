#include "memory/user_event_block.hpp"

#include <algorithm>

#include "os/watched_page.hpp"

namespace clgate::memory {
namespace {

using namespace std::chrono_literals;

/// This limit is halved whenever it runs out, so that a driver which always blocks does not make every check slow.
std::chrono::milliseconds usual_limit = 1000ms;

void note_blocked_call() {
  usual_limit = std::max(usual_limit / 2, 20ms);
  doubt("a call blocked behind a user event, so the order of commands was not put to the test");
}

cl::UserEvent new_user_event() {
  meet({"user-event"});
  return {session().context()};
}

}  // namespace

UserEventBlock::UserEventBlock() : UserEventBlock(usual_limit) {}

UserEventBlock::UserEventBlock(std::chrono::milliseconds limit) : list_{new_user_event()} {
  watchdog_ = std::jthread([this, limit, end = lifetime_.get_future()] {
    end.wait_for(limit);
    set();
  });
}

UserEventBlock::~UserEventBlock() {
  if (is_kept_shut_) clSetUserEventStatus(event()(), CL_COMPLETE);
}

void UserEventBlock::set() {
  if (!open_.exchange(true)) clSetUserEventStatus(event()(), CL_COMPLETE);
}

void UserEventBlock::open() {
  if (open_.exchange(true)) return note_blocked_call();
  const cl_int status = clSetUserEventStatus(event()(), CL_COMPLETE);
  succeed("clSetUserEventStatus", status);
}

void UserEventBlock::open_in(std::chrono::milliseconds delay) {
  if (open_) return note_blocked_call();
  device::note_set_later(event()());
  opener_ = std::jthread([this, delay] {
    std::this_thread::sleep_for(delay);
    set();
  });
}

void UserEventBlock::hold_for_good() {
  keep_shut();
  if (is_open()) inconclusive("a user event was set too soon to hold back an invalid command");
}

Assertion is_refused_unrun(const Invalid& invalid, const std::function<void(const Call&)>& issue) {
  const Drained if_it_was_taken;
  UserEventBlock block;
  block.hold_for_good();  // a call that blocks must hang, rather than let the command run
  Assertion refused = fails_with(invalid, [&] { issue({.wait = block.list()}); });
  const bool was_taken = !refused && refused.failure.error.empty();
  if (was_taken) assert_before_commands_run(refused);
  return refused;
}

cl::Event complete_event() {
  cl::UserEvent event(session().context());
  event.setStatus(CL_COMPLETE);
  return event;
}

std::size_t claim_not_complete() { return device::claim_answer("the status of the command", CL_RUNNING, CL_QUEUED); }

Assertion waited_for(const UserEventBlock& block) {
  if (block.is_open()) return {};
  return {"returned early", "the call returned while a user event still held back an earlier command",
          device::claim_complete(block.event()())};
}

Assertion waits_for_event(const std::function<void(const Call&)>& issue, std::size_t count, std::size_t held) {
  UserEventBlock block;
  UserEventBlock others;
  Events list(count);
  list[held] = block.event();
  // One of the others is still unset at the enqueue, and the rest are complete by then.
  if (count > 1) list[(held + 1) % count] = others.event();
  for (std::size_t index = 2; index < count; ++index) {
    list[(held + index) % count] = complete_event();
  }
  cl::Event event;
  issue({.queue = QueueReference(queue()), .wait = &list, .event = &event});
  others.open();
  let_commands_run(queue());

  const bool early = event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE && !block.is_open();
  const std::size_t claim = early ? claim_not_complete() : 0;
  block.open();
  event.wait();
  if (!early) return {};
  return {"ran early", fmt::format("it completed while event {} of {} was not set", held + 1, count), claim};
}

bool is_used_late(const std::function<void(const Call&)>& issue, Argument argument) {
  return os::touches_page([&](void* page, void (*watch)()) {
    const Drained before_page_goes;
    UserEventBlock block;
    device::note_lent_page(page);
    issue({.queue = QueueReference(queue()), .wait = block.list(), .loan = {argument, page}});
    watch();
    device::note_page_is_guarded();
    block.open();
  });
}

void let_commands_run(const cl::CommandQueue& queue) {
  queue.flush();
  std::this_thread::sleep_for(1ms);
}

}  // namespace clgate::memory
