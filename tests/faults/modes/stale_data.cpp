// Data that arrives late, out of order or never.
#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

void withhold_all(Intercepted& c, const Mode&) { c.withheld = c.size; }
void withhold_tail(Intercepted& c, const Mode& mode) {
  c.withheld = c.size % std::max<size_t>(mode.count("size-align"), 1);
}

bool already_mapped(const Intercepted& c) {
  return std::ranges::any_of(live_mappings(), [&](const Mapping& m) { return m.buffer.root == c.buffer.root; });
}

void return_early(Intercepted& c, const Mode&) {
  c.blocking = false;
  hold_back(c);
}

// Non-blocking reads start late, and the call that should wait for them does not.
void skip_wait(Intercepted& c, const Mode&) {
  if ((c.op & kEnqueues) != 0) {
    hold_back(c);
  } else {
    refuse(c, CL_SUCCESS);
  }
}

bool out_of_order(const Intercepted& c) {
  return (ask<cl_command_queue_properties>(driver->clGetCommandQueueInfo, c.queue, CL_QUEUE_PROPERTIES) &
          CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
}

void forget_other_queues(Intercepted& c, const Mode&) {
  std::erase_if(c.waits, [&](cl_event event) {
    const auto queue = ask<cl_command_queue>(driver->clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
    return queue != nullptr && queue != c.queue;
  });
}

// Moves the command to a queue of its own; later commands still wait for it.
void overtake(Intercepted& c, const Mode&) {
  cl_command_queue own = c.queue;
  c.queue = driver->clCreateCommandQueue(context_of(c), device_of(c), CL_QUEUE_PROFILING_ENABLE, nullptr);
  c.afterwards.emplace_back([own](Intercepted& done) {
    if (done.status == CL_SUCCESS) driver->clEnqueueBarrierWithWaitList(own, 1, &done.event, nullptr);
    driver->clReleaseCommandQueue(std::exchange(done.queue, own));
  });
}

void wipe_buffer(Intercepted& c, const Mode&) { wipe(c, c.buffer.handle, 0, c.buffer.size); }

void lose_initial_contents(Intercepted& c, const Mode&) {
  c.flags &= ~cl_mem_flags{CL_MEM_COPY_HOST_PTR};
  c.host = nullptr;
}

bool has_several_groups(const Intercepted& c) { return c.region[0] > c.group_size; }

}  // namespace

Family stale_data_faults() {
  constexpr unsigned kMapData = kDamagesData | kDiscrete;
  return {"fault",
          "stale-data",
          {
              {"stale-map", "A map does not fetch the device's data", kMap, "", always, withhold_all, kMapData},
              {"lost-unmap", "An unmap does not deliver the host's writes", kUnmap, "", writing_map, withhold_all,
               kMapData},
              {"stale-host-memory", "A map of CL_MEM_USE_HOST_PTR memory leaves it stale", kMap, "",
               buffer_has<CL_MEM_USE_HOST_PTR>, withhold_all, kMapData},
              {"stale-non-blocking-map", "A non-blocking map does not fetch the device's data", kMap, "", non_blocking,
               withhold_all, kMapData},
              {"stale-write-map", "A map with CL_MAP_WRITE alone does not fetch the old contents", kMap, "",
               [](const Intercepted& c) { return c.flags == CL_MAP_WRITE; }, withhold_all, kMapData},
              {"stale-nested-map", "A map of a buffer that is already mapped fetches nothing", kMap, "", already_mapped,
               withhold_all, kMapData},
              {"stale-map-tail", "A map fetches whole cache lines only", kMap, "size-align=64", always, withhold_tail,
               kMapData},
              {"lost-unmap-tail", "An unmap delivers whole words only", kUnmap, "size-align=4", writing_map,
               withhold_tail, kMapData},
              {"lost-partial-unmap", "An unmap of a range that starts inside the buffer delivers nothing", kUnmap, "",
               [](const Intercepted& c) { return writing_map(c) && c.offset != 0; }, withhold_all, kMapData},
              {"lost-second-unmap", "An unmap delivers nothing if the buffer was last written through a map", kUnmap,
               "", [](const Intercepted& c) { return writing_map(c) && c.buffer.last_writer == kUnmap; }, withhold_all,
               kMapData},
              {"invalidate-whole-buffer", "CL_MAP_WRITE_INVALIDATE_REGION discards the bytes outside the region too",
               kMap, "", flagged<CL_MAP_WRITE_INVALIDATE_REGION>, wipe_buffer, kDamagesData},
              {"empty-read", "A read succeeds and moves nothing", kRead, "", always, drop, kDamagesData},
              {"empty-write", "A write succeeds and moves nothing", kWrite, "", always, drop, kDamagesData},
              {"fill-needs-event", "A fill is lost unless its event is asked for", kFill, "", without_event, drop,
               kDamagesData},
              {"copy-lost-after-kernel", "A copy is lost if a kernel last wrote its source", kCopy, "",
               [](const Intercepted& c) { return c.source.last_writer == kKernel; }, drop, kDamagesData},
              {"write-lost-now-and-then", "One non-blocking write in many is lost", kWrite, "every=23", non_blocking,
               drop, kDamagesData},
              {"initial-contents-lost", "CL_MEM_COPY_HOST_PTR is ignored beside CL_MEM_ALLOC_HOST_PTR", kCreate, "",
               [](const Intercepted& c) {
                 return (c.flags & kPlacement) == (CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR);
               },
               lose_initial_contents, kDamagesData},
              {"kernel-after-kernel-stale", "A kernel does not see what the kernel before it wrote", kKernel, "",
               [](const Intercepted& c) { return c.buffer.last_writer == kKernel; }, wipe_buffer, kDamagesData},
              {"kernel-skips-last-group", "The last work-group of a kernel on a large buffer does not run", kKernel,
               "min=1M", has_several_groups, [](Intercepted& c, const Mode&) { c.region[0] -= c.group_size; },
               kDamagesData},
              {"early-blocking-read", "A large blocking read returns before the data is there", kRead, "min=64K",
               blocking, return_early, kDamagesData},
              {"early-blocking-write", "A large blocking write returns before it has taken its source", kWrite,
               "min=64K", blocking, return_early, kDamagesData},
              {"early-blocking-map", "A blocking map returns before the data is there", kMap, "", blocking,
               return_early, kMapData},
              {"early-finish", "clFinish does not wait", kRead | kFinish, "", non_blocking, skip_wait, kDamagesData},
              {"early-wait", "clWaitForEvents does not wait", kRead | kWait, "", non_blocking, skip_wait, kDamagesData},
              {"early-wait-for-object", "clWaitForEvents does not wait for a read of an image or of SVM",
               kReadImage | kSvmCopy | kWait, "", non_blocking, skip_wait, kDamagesData},
              {"wait-list-ignored", "A transfer does not wait for its wait list", kTransfers | kCopy | kFill, "",
               waits_for<1>, [](Intercepted& c, const Mode&) { c.waits.clear(); }, kDamagesData},
              {"wait-list-cut", "A command waits only for the first event of its wait list", kEnqueues, "",
               waits_for<2>, [](Intercepted& c, const Mode&) { c.waits.resize(1); }, kDamagesData},
              {"other-queue-ignored", "A command does not wait for events of other queues", kEnqueues, "", waits_for<1>,
               forget_other_queues, kDamagesData},
              {"barrier-ignored", "A barrier on an out-of-order queue holds nothing back", kBarrier, "", out_of_order,
               drop},
              {"copy-overtakes", "A copy does not wait for earlier commands of its in-order queue", kCopy, "", always,
               overtake, kDamagesData},
              {"image-fill-needs-event", "An image fill is lost unless its event is asked for", kFillImage, "",
               without_event, drop},
              {"svm-fill-lost", "An SVM fill with a pattern wider than a byte is lost", kSvmFill, "",
               [](const Intercepted& c) { return c.pattern.size() > 1; }, drop},
              {"svm-map-discards", "A blocking SVM map for reading loses the first byte", kSvmMap, "min=1",
               [](const Intercepted& c) { return c.blocking && flagged<CL_MAP_READ>(c); },
               [](Intercepted& c, const Mode&) {
                 on_success(c, [](Intercepted& done) { *static_cast<char*>(done.host) = 0; });
               }},
          }};
}

}  // namespace clgate::faults
