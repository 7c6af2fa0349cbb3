#include "memory/user_event_block.hpp"

#include <algorithm>

namespace clgate::memory {
namespace {

using namespace std::chrono_literals;

/// Halved whenever it runs out, so that a driver which always blocks does not make every check slow.
std::chrono::milliseconds usual_limit = 1000ms;

void note_blocked_call() {
  usual_limit = std::max(usual_limit / 2, 20ms);
  doubt("a call blocked behind a user event, so the order of commands was not put to the test");
}

}  // namespace

UserEventBlock::UserEventBlock() : UserEventBlock(usual_limit) {}

UserEventBlock::UserEventBlock(std::chrono::milliseconds limit)
    : list_{cl::UserEvent(session().context())}, watchdog_([this, limit, dismissal = dismissed_.get_future()] {
        dismissal.wait_for(limit);
        set();
      }) {}

UserEventBlock::~UserEventBlock() {
  dismissed_.set_value();
  watchdog_.join();
  if (opener_.joinable()) opener_.join();
}

void UserEventBlock::set() {
  if (!open_.exchange(true)) clSetUserEventStatus(event()(), CL_COMPLETE);
}

void UserEventBlock::open() {
  if (open_.exchange(true)) return note_blocked_call();
  const cl_int status = clSetUserEventStatus(event()(), CL_COMPLETE);
  if (status != CL_SUCCESS) throw cl::Error(status, "clSetUserEventStatus");
}

void UserEventBlock::open_in(std::chrono::milliseconds delay) {
  if (open_) return note_blocked_call();
  opener_ = std::thread([this, delay] {
    std::this_thread::sleep_for(delay);
    set();
  });
}

Finding is_refused_unrun(const Invalid& invalid, const std::function<void(const Call&)>& issue) {
  const Drained if_it_was_taken;
  const UserEventBlock block(10s);
  return fails_or_ends_worker(invalid, [&] { issue({.wait = block.list()}); });
}

void let_commands_run(const cl::CommandQueue& queue) {
  queue.flush();
  std::this_thread::sleep_for(1ms);
}

}  // namespace clgate::memory
