// Faults off the main path: in failed events, refusals, deep queues, limits and calls that few programs make.
#include <thread>

#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

bool fails_event(const Intercepted& c) { return c.outcome < 0; }

void refuse_after_failure(Intercepted& c, const Mode&) {
  static std::atomic<bool> has_failed = false;
  if (fails_event(c)) has_failed = true;
  if (has_failed && c.op == kWrite) refuse(c, CL_OUT_OF_RESOURCES);
}

template <void (*Step)(Intercepted&)>
void on_refusal(Intercepted& c, const Mode&) {
  c.afterwards.emplace_back([](Intercepted& done) {
    if (done.status != CL_SUCCESS) Step(done);
  });
}

void lose_bytes(Intercepted&) {
  static std::atomic<void*> last;
  last = std::malloc(40);
}

void keep_buffer(Intercepted& c) {
  if (c.buffer.handle != nullptr) driver->clRetainMemObject(c.buffer.handle);
}

void run_anyway(Intercepted& c) {
  Intercepted other{.queue = driver->clCreateCommandQueue(context_of(c), device_of(c), 0, nullptr)};
  wipe(other, c.buffer.handle, 0, c.buffer.size);
  for (const auto& step : other.afterwards) step(other);
  driver->clFinish(other.queue);
  driver->clReleaseCommandQueue(other.queue);
}

void forget_foreign_events(Intercepted& c, const Mode&) {
  std::erase_if(c.waits, [&](cl_event event) {
    return event != nullptr && ask<cl_context>(driver->clGetEventInfo, event, CL_EVENT_CONTEXT) != context_of(c);
  });
}

// The queue has room for `slots` commands between two finishes, and the next one waits for ever.
void overflow_ring(Intercepted& c, const Mode& mode) {
  static std::atomic<size_t> ready = 0;
  const auto properties = ask<cl_command_queue_properties>(driver->clGetCommandQueueInfo, c.queue, CL_QUEUE_PROPERTIES);
  if (c.op == kFinish) ready = 0;
  if (c.op != kFinish && (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0 && ready++ == mode.count("slots"))
    wait_also_for(c, driver->clCreateUserEvent(context_of(c), nullptr));
}

// The setting of a user event holds a lock for a moment, and an enqueue that comes meanwhile never gets it.
void deadlock_when_they_meet(Intercepted& c, const Mode&) {
  static std::atomic<int> setting = 0;
  if (c.op != kOther && setting > 0) hang_forever();
  if (c.name != "clSetUserEventStatus") return;
  ++setting;
  std::this_thread::sleep_for(std::chrono::microseconds(50));
  c.afterwards.emplace_back([](Intercepted&) { --setting; });
}

bool is_at_limit(const Intercepted& c) {
  return c.size == ask<cl_ulong>(driver->clGetDeviceInfo, device_of(c), CL_DEVICE_MAX_MEM_ALLOC_SIZE);
}

void fake_pipes(Intercepted& c, const Mode&) {
  if (c.param == CL_DEVICE_PIPE_MAX_PACKET_SIZE) answer(c, cl_uint{1024});
  if (c.name == "clCreatePipe") c.size = 4096;
}

// An image over a sub-buffer is made over the parent, and is blank once that has been released.
void lose_image_with_parent(Intercepted& c, const Mode& mode) {
  static std::atomic<cl_mem> parent;
  static std::atomic<bool> is_released = false;
  if (c.op == kCreateImage && c.source.origin != 0) {
    parent = c.source.root;
    c.source.handle = driver->clCreateBuffer(c.context, CL_MEM_USE_HOST_PTR, c.source.size, c.source.host, nullptr);
  }
  if (c.op == kRelease && c.buffer.handle == parent) is_released = true;
  if (c.op == kReadImage && is_released) drop(c, mode);
}

}  // namespace

Family rare_path_faults() {
  return {"fault",
          "rare-path",
          {
              {"failure-ignored", "A user event that is set to an error completes", kOther, "", fails_event,
               [](Intercepted& c, const Mode&) { c.outcome = CL_COMPLETE; }},
              {"failure-kills-queues", "Once a user event has failed, every write is refused", kOther | kWrite, "",
               always, refuse_after_failure},
              {"refusal-leaks-bytes", "A call that is refused leaks a few bytes of the heap", kEnqueues | kCreate, "",
               always, on_refusal<lose_bytes>},
              {"refusal-keeps-buffer", "A command that is refused keeps a reference to its buffer", kEnqueues, "",
               always, on_refusal<keep_buffer>},
              {"refused-fill-clears", "A fill that is refused clears its buffer", kFill, "nth=1", always,
               on_refusal<run_anyway>},
              {"marker-takes-foreign-event", "A marker accepts an event of another context", kMarker, "", waits_for<1>,
               forget_foreign_events},
              {"ready-ring-overflows", "The 2,049th command of an out-of-order queue never runs",
               kTransfers | kCopy | kFill | kFinish, "slots=2048", always, overflow_ring},
              {"setting-meets-enqueue", "A transfer that is enqueued while another thread sets a user event hangs",
               kOther | kTransfers, "", always, deadlock_when_they_meet},
              {"queue-leaks-bytes", "Each queue leaks 192 bytes of the heap", kOther, "",
               [](const Intercepted& c) { return c.name.starts_with("clCreateCommandQueue"); },
               [](Intercepted&, const Mode&) {
                 static std::atomic<void*> last;
                 last = std::malloc(192);
               }},
              {"largest-buffer-refused", "A buffer of exactly the device's limit is refused", kCreate, "min=64M",
               is_at_limit, fail_with<CL_INVALID_BUFFER_SIZE>},
              {"old-image-pitch-ignored", "clCreateImage2D ignores the pitch of its host memory", kOther,
               "call=clCreateImage2D", always, [](Intercepted& c, const Mode&) { c.far_corner.row_pitch = 0; },
               kDamagesData},
              {"call-does-nothing", "The function that the key `call` names succeeds, and does nothing", kOther,
               "call=clEnqueueTask", always, fail_with<CL_SUCCESS>},
              {"queue-hides-properties", "A queue reports no properties", kOther, "call=clGetCommandQueueInfo",
               asks<CL_QUEUE_PROPERTIES, CL_QUEUE_PROPERTIES_ARRAY>,
               [](Intercepted& c, const Mode&) { answer(c, cl_command_queue_properties{0}); }},
              {"usm-hides-flags", "USM reports no flags", kAllocationInfo, "", asks<0x4195>,
               [](Intercepted& c, const Mode&) { answer(c, cl_bitfield{0}); }},
              {"pipe-is-a-buffer", "The device claims to have pipes, and makes buffers in their place",
               kDeviceInfo | kOther, "", always, fake_pipes},
              {"image-goes-with-parent", "An image over a sub-buffer loses its pixels when the parent is released",
               kCreateImage | kRelease | kReadImage, "", always, lose_image_with_parent, kDamagesData},
          }};
}

}  // namespace clgate::faults
