#include "faults/layer/timeline.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <span>
#include <thread>

#include "layer/table.hpp"

namespace clgate::faults::timeline {
namespace {

using Time = Clock::time_point;

struct Span {
  Time queued, start, end, real_end;
};

struct Pending {
  cl_event event;
  cl_command_queue queue;
  std::vector<cl_event> waits;
  Time queued;
  double weight;
  Duration duration;
};

struct Timeline {
  bool enabled = false;
  std::mutex mutex;
  std::vector<Pending> pending;  // in the order of enqueueing, each holding a reference to its event
  Table<cl_event, Span> events;
  Table<cl_command_queue, Span> queues;  // the last command of each
  Time last_end;
};

Timeline& state() { return immortal<Timeline>(); }

bool running(const Pending& p) {
  return ask<cl_int>(driver->clGetEventInfo, p.event, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE;
}

// Places a finished command, which really took `share` of the time from its start until now.
void place(const Pending& p, double share, Time now) {
  Span& previous = state().queues[p.queue];
  Time start = std::max({p.queued, previous.end, p.duration.exclusive ? state().last_end : Time{}});
  Time real_start = std::max(p.queued, previous.real_end);
  for (cl_event wait : p.waits) {
    start = std::max(start, state().events[wait].end);
    real_start = std::max(real_start, state().events[wait].real_end);
  }
  const std::chrono::duration<double> real = (now - real_start) * share;
  const auto apparent = std::max(real, p.duration.floor) * p.duration.stretch;
  previous = {p.queued, start, start + duration_cast<Clock::duration>(apparent),
              real_start + duration_cast<Clock::duration>(real)};
  state().events[p.event] = previous;
  state().last_end = std::max(state().last_end, previous.end);
}

// Commands of one queue that are found finished together share the elapsed time by their size.
void place_finished(Time now) {
  auto& pending = state().pending;
  const auto first_finished = std::stable_partition(pending.begin(), pending.end(), running);
  const std::span finished(first_finished, pending.end());
  std::map<cl_command_queue, double> weight_left;
  for (const Pending& p : finished) weight_left[p.queue] += p.weight;
  for (const Pending& p : finished) {
    place(p, p.weight / weight_left[p.queue], now);
    weight_left[p.queue] -= p.weight;
    driver->clReleaseEvent(p.event);
  }
  pending.erase(first_finished, pending.end());
}

Time apparent_return(const Intercepted& c, Time began, Time returned) {
  const std::lock_guard lock(state().mutex);
  if ((c.op & kEnqueues) != 0) {
    driver->clRetainEvent(c.event);
    state().events[c.event] = {};
    state().pending.push_back({c.event, c.queue, c.waits, began, static_cast<double>(c.size) + 4096, c.duration});
    if (!c.blocking) return {};
  }
  place_finished(returned);
  if (c.op == kFinish) return state().queues[c.queue].end;
  Time end = c.blocking ? state().events[c.event].end : Time{};
  for (cl_event wait : c.waits) end = std::max(end, state().events[wait].end);
  return end;
}

}  // namespace

void enable() { state().enabled = true; }

void follow(const Intercepted& c, Time began) {
  if (!state().enabled) return;
  if (c.name == "clSetUserEventStatus") {
    const std::lock_guard lock(state().mutex);
    state().events[c.event] = {began, began, began, began};
  } else if ((c.op & (kEnqueues | kFinish | kWait)) != 0 || c.name == "clReleaseContext") {
    // The events held here would keep a released context alive.
    const Time returned = Clock::now();
    const Time end = apparent_return(c, began, returned);
    // This bookkeeping takes its microseconds with no slowdown too, so it must not use up those of a small one.
    wait_until(end + (Clock::now() - returned));
  }
}

cl_int stamp(cl_event event, cl_profiling_info param, size_t size, void* value, size_t* size_out) {
  const cl_int status = driver->clGetEventProfilingInfo(event, param, size, value, size_out);
  if (!state().enabled || status != CL_SUCCESS || value == nullptr) return status;
  std::unique_lock lock(state().mutex);
  if (state().events[event].end == Time{}) place_finished(Clock::now());
  const Span span = state().events[event];
  lock.unlock();
  wait_until(span.end);
  Time time = span.end;
  if (param == CL_PROFILING_COMMAND_QUEUED || param == CL_PROFILING_COMMAND_SUBMIT) time = span.queued;
  if (param == CL_PROFILING_COMMAND_START) time = span.start;
  const cl_ulong nanoseconds = std::chrono::nanoseconds(time.time_since_epoch()).count();
  std::memcpy(value, &nanoseconds, sizeof nanoseconds);
  return status;
}

void wait_until(Time deadline) {
  std::this_thread::sleep_until(deadline - std::chrono::microseconds(400));
  while (Clock::now() < deadline) {
  }
}

}  // namespace clgate::faults::timeline
