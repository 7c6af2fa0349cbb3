#pragma once

// The ways to enqueue a command and to learn that it is done.

#include <array>
#include <functional>

#include "check/check.hpp"

namespace clgate::suites {

/// The arguments that every enqueue has. A command that cannot block ignores `blocking`.
struct Call {
  /// Makes a call that the bindings lack: `function(queue, arguments..., wait list, event)`.
  void make(const char* name, auto function, auto... arguments) const {
    const auto count = static_cast<cl_uint>(wait == nullptr ? 0 : wait->size());
    cl_event made = nullptr;
    const cl_int status = function(queue(), arguments..., count, count == 0 ? nullptr : &wait->front()(),
                                   event == nullptr ? nullptr : &made);
    if (status != CL_SUCCESS) throw cl::Error(status, name);
    if (event != nullptr) *event = made;
  }

  cl::CommandQueue queue = check::queue();
  cl_bool blocking = CL_FALSE;
  const Events* wait = nullptr;
  cl::Event* event = nullptr;
};

using Enqueue = std::function<void(const Call&)>;

/// Only `event` and `blocking_event` ask for an output event.
enum class Sync { blocking, event, finish, blocking_event };
constexpr auto names_of(Sync) { return std::array{"Blocking", "Event", "Finish", "BlockingWithEvent"}; }

inline constexpr std::array kMainSyncs{Sync::blocking, Sync::event, Sync::finish};

/// Enqueues on the worker's queue, and waits in that one way and no other.
void submit(Sync sync, const Enqueue& enqueue);

/// Waits for a queue in two ways, so that memory may be freed even if the driver gets one wrong. Never throws.
void drain(const cl::CommandQueue& queue) noexcept;

/// Drains a queue at the end of its scope. Declare it after the host memory that the queue's commands use.
class Drained : public cl::CommandQueue {
 public:
  explicit Drained(const cl::CommandQueue& queue = check::queue()) : cl::CommandQueue(queue) {}
  Drained(const Drained&) = delete;
  Drained& operator=(const Drained&) = delete;
  ~Drained() { drain(*this); }
};

/// A fill with a pattern of any width. The driver's copy of the pattern is overwritten straight after the call.
void enqueue_fill(const Call& call, const cl::Buffer& buffer, Range range, ConstBytes pattern);

}  // namespace clgate::suites
