#include "support/gate.hpp"

#include <algorithm>

namespace clgate::suites {
namespace {

using namespace std::chrono_literals;

/// Halved whenever it runs out, so that a driver which always blocks does not make every check slow.
std::chrono::milliseconds patience = 1000ms;

}  // namespace

Gate::Gate() : Gate(patience) { watches_for_blocking_ = true; }

Gate::Gate(std::chrono::milliseconds delay)
    : list_{cl::UserEvent(session().context())}, watchdog_([this, delay, dismissal = dismissed_.get_future()] {
        dismissal.wait_for(delay);
        if (!open_.exchange(true)) clSetUserEventStatus(event()(), CL_COMPLETE);
      }) {}

Gate::~Gate() {
  dismissed_.set_value();
  watchdog_.join();
}

void Gate::open() {
  if (!open_.exchange(true)) {
    const cl_int status = clSetUserEventStatus(event()(), CL_COMPLETE);
    if (status != CL_SUCCESS) throw cl::Error(status, "clSetUserEventStatus");
  } else if (watches_for_blocking_) {
    patience = std::max(patience / 2, 20ms);
    remark("a call blocked behind a user event, so less was seen of the order of commands");
  }
}

void let_commands_run(const cl::CommandQueue& queue) {
  queue.flush();
  std::this_thread::sleep_for(1ms);
}

}  // namespace clgate::suites
