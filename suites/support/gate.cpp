#include "support/gate.hpp"

#include <algorithm>

#include "support/calls.hpp"

namespace clgate::suites {
namespace {

using namespace std::chrono_literals;

/// Halved whenever it runs out, so that a driver which always blocks does not make every check slow.
std::chrono::milliseconds usual_patience = 1000ms;

void note_blocked_call() {
  usual_patience = std::max(usual_patience / 2, 20ms);
  doubt("a call blocked behind a user event, so the order of commands was not put to the test");
}

}  // namespace

Gate::Gate() : Gate(usual_patience) {}

Gate::Gate(std::chrono::milliseconds patience)
    : list_{cl::UserEvent(session().context())}, watchdog_([this, patience, dismissal = dismissed_.get_future()] {
        dismissal.wait_for(patience);
        set();
      }) {}

Gate::~Gate() {
  dismissed_.set_value();
  watchdog_.join();
  if (opener_.joinable()) opener_.join();
}

void Gate::set() {
  if (!open_.exchange(true)) clSetUserEventStatus(event()(), CL_COMPLETE);
}

void Gate::open() {
  if (open_.exchange(true)) return note_blocked_call();
  const cl_int status = clSetUserEventStatus(event()(), CL_COMPLETE);
  if (status != CL_SUCCESS) throw cl::Error(status, "clSetUserEventStatus");
}

void Gate::open_in(std::chrono::milliseconds delay) {
  if (open_) return note_blocked_call();
  opener_ = std::thread([this, delay] {
    std::this_thread::sleep_for(delay);
    set();
  });
}

testing::AssertionResult is_refused_unrun(const Invalid& invalid, const std::function<void(const Events*)>& enqueue) {
  const Drained if_it_was_taken;
  const Gate gate(10s);
  return fails_or_ends_worker(invalid, [&] { enqueue(gate.list()); });
}

void let_commands_run(const cl::CommandQueue& queue) {
  queue.flush();
  std::this_thread::sleep_for(1ms);
}

}  // namespace clgate::suites
