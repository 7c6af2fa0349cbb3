// Wrong error codes, query results and callbacks.
#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

void strip_host_access(Intercepted& c, const Mode&) { c.flags &= ~kHostAccess; }

void clamp_range(Intercepted& c, const Mode& mode) {
  if (c.offset >= c.buffer.size) return drop(c, mode);
  c.size = c.buffer.size - c.offset;
}

void accept_overlap(Intercepted& c, const Mode& mode) {
  c.afterwards.emplace_back([&mode](Intercepted& done) {
    if (done.status != CL_MEM_COPY_OVERLAP) return;
    drop(done, mode);
    done.status = done.call(done);
  });
}

// Registrations wait for the release, and then reach the driver backwards.
struct Registrations {
  std::mutex mutex;
  std::map<cl_mem, std::vector<std::function<cl_int(Intercepted&)>>> calls;
};

void reverse_callbacks(Intercepted& c, const Mode&) {
  auto& waiting = immortal<Registrations>();
  const std::lock_guard lock(waiting.mutex);
  auto& calls = waiting.calls[c.buffer.handle];
  if (c.op == kOnDestroy) {
    calls.insert(calls.begin(), c.call);
    return refuse(c, CL_SUCCESS);
  }
  for (const auto& call : calls) call(c);
  waiting.calls.erase(c.buffer.handle);
}

bool in_use(const Intercepted& c) {
  return c.buffer.size != 0 && ask<cl_uint>(driver->clGetMemObjectInfo, c.buffer.handle, CL_MEM_REFERENCE_COUNT) > 1;
}

// Zeroes the buffer from a queue of its own, ahead of the commands that still need it.
void free_early(Intercepted& c, const Mode&) {
  Intercepted other{.queue = driver->clCreateCommandQueue(context_of(c), device_of(c), 0, nullptr)};
  wipe(other, c.buffer.handle, 0, c.buffer.size);
  for (const auto& step : other.afterwards) step(other);
  driver->clReleaseCommandQueue(other.queue);
}

}  // namespace

Family api_faults() {
  return {
      "fault",
      "api",
      {
          {"host-access-ignored", "The host access flags of a buffer are not enforced", kCreate, "",
           flagged<kHostAccess>, strip_host_access},
          {"sub-buffer-host-access-ignored", "The host access flags of a sub-buffer are not enforced", kCreateSub, "",
           flagged<kHostAccess>, strip_host_access},
          {"unmap-fails", "An unmap of a buffer, an image or SVM fails", kUnmap | kSvmUnmap, "", always,
           fail_with<CL_INVALID_VALUE>},
          {"fill-obeys-host-access", "A fill or copy is refused on a buffer that the host may not write", kFill | kCopy,
           "", buffer_has<CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS>, fail_with<CL_INVALID_OPERATION>},
          {"conflicting-flags-accepted", "CL_MEM_USE_HOST_PTR is accepted beside the other placement flags", kCreate,
           "",
           [](const Intercepted& c) {
             return c.buffer.host != nullptr && (c.buffer.flags & kPlacement) != CL_MEM_USE_HOST_PTR;
           },
           [](Intercepted& c, const Mode&) { c.flags = (c.flags & ~kPlacement) | CL_MEM_COPY_HOST_PTR; }},
          {"bad-size-wrong-error", "An invalid buffer size gives CL_INVALID_VALUE", kCreate | kCreateSub, "", always,
           turn_error<CL_INVALID_BUFFER_SIZE, CL_INVALID_VALUE>},
          {"bad-host-pointer-wrong-error", "An invalid host pointer gives CL_INVALID_VALUE", kCreate, "", always,
           turn_error<CL_INVALID_HOST_PTR, CL_INVALID_VALUE>},
          {"bad-map-wrong-error", "An invalid map or unmap gives CL_INVALID_OPERATION", kMap | kUnmap, "", always,
           turn_error<CL_INVALID_VALUE, CL_INVALID_OPERATION>},
          {"bad-context-wrong-error", "A buffer of another context gives CL_INVALID_MEM_OBJECT", kEnqueues, "", always,
           turn_error<CL_INVALID_CONTEXT, CL_INVALID_MEM_OBJECT>},
          {"bad-sub-buffer-wrong-error", "An invalid sub-buffer gives CL_INVALID_OPERATION", kCreateSub, "", always,
           turn_error<CL_INVALID_VALUE, CL_INVALID_OPERATION>},
          {"misaligned-sub-buffer-accepted", "A misaligned sub-buffer origin is rounded down", kCreateSub,
           "offset-align=128", always, [](Intercepted& c, const Mode&) { c.offset -= c.offset % 128; }},
          {"range-clamped", "A range beyond the end of the buffer is cut short, not refused",
           kRead | kWrite | kCopy | kFill, "", [](const Intercepted& c) { return c.offset + c.size > c.buffer.size; },
           clamp_range},
          {"overlapping-copy-accepted", "An overlapping copy succeeds", kCopy | kCopyRect, "",
           [](const Intercepted& c) { return c.source.root == c.buffer.root; }, accept_overlap},
          {"map-hides-host-memory", "A map of CL_MEM_USE_HOST_PTR memory returns other memory", kMap | kUnmap, "",
           buffer_has<CL_MEM_USE_HOST_PTR>, [](Intercepted& c, const Mode&) { c.buffer.host = nullptr; }, kDiscrete},
          {"size-query-rounded", "CL_MEM_SIZE is rounded up to a cache line", kMemInfo, "size-align=64",
           asks<CL_MEM_SIZE>, [](Intercepted& c, const Mode&) { answer(c, (c.size + 63) / 64 * 64); }},
          {"host-pointer-query-ignores-origin", "CL_MEM_HOST_PTR of a sub-buffer is its parent's", kMemInfo, "",
           [](const Intercepted& c) { return c.param == CL_MEM_HOST_PTR && on_sub_buffer(c); },
           [](Intercepted& c, const Mode&) { answer(c, memory_of(c.buffer.root).host); }},
          {"offset-query-zero", "CL_MEM_OFFSET is always zero", kMemInfo, "", asks<CL_MEM_OFFSET>,
           [](Intercepted& c, const Mode&) { answer(c, size_t{0}); }},
          {"flags-not-inherited", "CL_MEM_FLAGS of a sub-buffer lacks what it inherits", kMemInfo, "",
           [](const Intercepted& c) { return c.param == CL_MEM_FLAGS && c.buffer.root != c.buffer.handle; },
           [](Intercepted& c, const Mode&) { answer(c, cl_mem_flags{CL_MEM_READ_WRITE}); }},
          {"fill-event-is-write", "The event of a fill has the type of a write", kEventInfo, "",
           [](const Intercepted& c) { return c.event_op == kFill && c.param == CL_EVENT_COMMAND_TYPE; },
           [](Intercepted& c, const Mode&) { answer(c, cl_command_type{CL_COMMAND_WRITE_BUFFER}); }},
          {"destructors-in-order", "Destructor callbacks run in the order of their registration", kOnDestroy | kRelease,
           "", always, reverse_callbacks},
          {"release-frees-early", "Releasing a buffer discards its contents while queued commands still need them",
           kRelease, "", in_use, free_early, kDamagesData},
      }};
}

}  // namespace clgate::faults
