// Arguments that are taken too late, callbacks that come too soon, and threads that get in each other's way.
#include <sys/syscall.h>
#include <unistd.h>

#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

struct HeldLaunch {
  std::mutex mutex;
  std::function<void()> launch;
};

// The launch reaches the driver only when the user event is set, with the arguments that the kernel has by then.
void launch_late(Intercepted& c, const Mode& mode) {
  auto& held = immortal<HeldLaunch>();
  const std::lock_guard lock(held.mutex);
  if (c.op != kKernel) {
    if (held.launch) std::exchange(held.launch, nullptr)();
    return;
  }
  driver->clRetainKernel(c.kernel);
  held.launch = [queue = c.queue, kernel = c.kernel, global = c.region[0], group = c.group_size] {
    driver->clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, &group, 0, nullptr, nullptr);
    driver->clReleaseKernel(kernel);
  };
  drop(c, mode);
}

void call_back_at_once(Intercepted& c, const Mode&) {
  c.callback();
  refuse(c, CL_SUCCESS);
}

// A free lasts a millisecond, and a queued one until the next clFinish, so that an allocation is sure to meet it.
thread_local bool is_in_callback = false;

void note_when_in_callback(Intercepted& c) {
  when_complete(c.event, [callback = c.callback] {
    is_in_callback = true;
    callback();
    is_in_callback = false;
  });
  refuse(c, CL_SUCCESS);
}

void refuse_in_callback(Intercepted& c, const Mode&) {
  c.op == kOnEvent ? note_when_in_callback(c) : refuse(c, CL_INVALID_OPERATION);
}

void hang_once_callback_opened_barrier(Intercepted& c, const Mode& mode) {
  static std::atomic<cl_command_queue> barred;
  static std::atomic<cl_command_queue> stuck;
  if (c.op == kOnEvent) note_when_in_callback(c);
  if (c.op == kBarrier && !c.waits.empty()) barred = c.queue;
  if (c.name == "clSetUserEventStatus" && is_in_callback) stuck = barred.exchange(nullptr);
  if (c.op == kRead && c.queue == stuck) hang(c, mode);
}

bool is_complete(const Intercepted& c) {
  return ask<cl_int>(driver->clGetEventInfo, c.event, CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE;
}

bool from_other_thread(const Intercepted& c) { return !c.blocking && syscall(SYS_gettid) != getpid(); }

struct StagingSlot {
  std::string bytes = std::string(64, '\0');
  size_t writes = 0;
};

// Now and then the slot is sent before the write's own bytes are in it.
void share_staging_slot(Intercepted& c, const Mode& mode) {
  thread_local StagingSlot slot;  // so that the damage does not depend on how the threads take turns
  const auto earlier = std::make_shared<std::string>(slot.bytes);
  std::memcpy(slot.bytes.data(), c.host, c.size);
  if (++slot.writes % mode.count("period") != 0) return;
  c.host = earlier->data();
  on_success(c, [earlier](Intercepted& done) { keep_until(done.event, earlier); });
}

}  // namespace

Family late_and_early_faults() {
  return {
      "fault",
      "late-and-early",
      {
          {"late-wait-list", "A command that has to wait reads the caller's wait list after the call",
           kEnqueues | kFinish, "", always, read_late<&Intercepted::callers_waits>},
          {"late-free-list", "A queued free that has to wait reads the caller's list after the call",
           kSvmFree | kFinish, "", always, read_late<&Intercepted::array>},
          {"late-pattern", "A fill that has to wait reads the caller's pattern after the call",
           kFill | kSvmFill | kUsmFill | kFinish, "", always, read_late<&Intercepted::array>},
          {"late-kernel-arguments", "A kernel that has to wait runs with the arguments that were set meanwhile",
           kKernel | kOther, "",
           [](const Intercepted& c) { return c.op == kKernel ? !c.waits.empty() : c.name == "clSetUserEventStatus"; },
           launch_late},
          {"callback-at-once", "An event's callback runs as soon as it is set", kOnEvent, "", always,
           call_back_at_once},
          {"late-callback-lost", "A callback that is set on a complete event never runs", kOnEvent, "", is_complete,
           fail_with<CL_SUCCESS>},
          {"callback-cannot-call", "An enqueue or a release is refused inside an event's callback",
           kOnEvent | kEnqueues | kRelease, "", [](const Intercepted& c) { return c.op == kOnEvent || is_in_callback; },
           refuse_in_callback},
          {"barrier-sticks", "Once a callback has let a barrier pass, the next read on its queue hangs",
           kOnEvent | kBarrier | kOther | kRead, "", always, hang_once_callback_opened_barrier},
          {"tiny-writes-mix", "Of tiny non-blocking writes from other threads, a few carry the bytes of the one before",
           kWrite, "max=63,period=85", from_other_thread, share_staging_slot},
          {"free-wedges-allocator",
           "Once clSVMAlloc has met a free, queued or in another thread, it returns null for good",
           kAllocate | kFree | kSvmFree | kFinish, "lasts=1", always, refuse_during_free},
          {"threaded-image-read-lost", "A non-blocking image read from another thread is now and then lost", kReadImage,
           "every=50", from_other_thread, drop},
      }};
}

}  // namespace clgate::faults
