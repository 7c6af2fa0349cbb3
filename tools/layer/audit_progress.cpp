#include "audit_progress.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "audit_notes.hpp"

namespace clgate::layer::audit {
namespace {

struct UserEvents {
  std::mutex mutex;
  std::map<cl_event, std::shared_ptr<_cl_event>> awaited;  // each with a reference of ours
};

std::atomic<bool> is_sight_lost = false;

bool has_ended(cl_event event) {
  return ask<cl_int>(driver->clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE;
}

// Forgets those that have been set, up to the first that has not.
bool is_user_event_awaited() {
  auto& events = immortal<UserEvents>();
  for (;;) {
    std::shared_ptr<_cl_event> first;
    {
      const std::lock_guard lock(events.mutex);
      if (events.awaited.empty()) return false;
      first = events.awaited.begin()->second;
    }
    if (!has_ended(first.get())) return true;
    const std::lock_guard lock(events.mutex);
    events.awaited.erase(first.get());
  }
}

}  // namespace

void watch_user_events(const Intercepted& c) {
  constexpr size_t kMostAwaited = 1 << 12;
  auto& events = immortal<UserEvents>();
  for (cl_event event : c.waits) {
    if (ask<cl_command_type>(driver->clGetEventInfo, event, CL_EVENT_COMMAND_TYPE) != CL_COMMAND_USER) continue;
    if (has_lost_sight() || has_ended(event)) continue;
    is_user_event_awaited();
    driver->clRetainEvent(event);
    const std::shared_ptr<_cl_event> reference(event, driver->clReleaseEvent);
    const std::lock_guard lock(events.mutex);
    events.awaited.try_emplace(event, reference);
    if (events.awaited.size() > kMostAwaited) lose_sight();
  }
}

void lose_sight() {
  if (!is_sight_lost.exchange(true)) note({.kind = Note::Kind::unheld});
}

bool has_lost_sight() { return is_sight_lost; }

bool commands_run_freely() { return !has_lost_sight() && !is_user_event_awaited(); }

bool await_end(cl_event event) {
  using namespace std::chrono_literals;
  static std::atomic<Clock::duration> patience{4s};
  for (const auto began = Clock::now(); !has_ended(event); std::this_thread::sleep_for(20us)) {
    if (!commands_run_freely()) return false;
    if (Clock::now() - began < patience.load()) continue;
    patience = patience.load() / 2;
    return false;
  }
  return true;
}

bool settle(const Intercepted& c) {
  if (c.blocking) return true;
  return c.event != nullptr && driver->clFlush(c.queue) == CL_SUCCESS && await_end(c.event);
}

}  // namespace clgate::layer::audit
