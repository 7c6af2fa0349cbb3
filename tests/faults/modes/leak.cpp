// References and memory that are never given back. All leaks together stop at 1 GiB.
#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

bool within_budget(size_t size) {
  static std::atomic<size_t> leaked = 0;
  return (leaked += size) <= size_t{1} << 30;
}

void keep_reference(Intercepted& c, const Mode&) {
  on_success(c, [](Intercepted& done) {
    for (const Memory& memory : memory_in(done)) {
      // A buffer that is leaked again costs nothing more.
      const bool repeated = ask<cl_uint>(driver->clGetMemObjectInfo, memory.handle, CL_MEM_REFERENCE_COUNT) > 4;
      if (!repeated && within_budget(memory.size)) driver->clRetainMemObject(memory.handle);
    }
  });
}

struct Leaked {
  std::mutex mutex;
  std::vector<std::shared_ptr<void>> blocks;
};

void leak(size_t size) {
  if (!within_budget(size)) return;
  auto& leaked = immortal<Leaked>();
  const std::lock_guard lock(leaked.mutex);
  leaked.blocks.push_back(resident_memory(size));
}

void leak_bytes(Intercepted&, const Mode& mode) { leak(mode.count("bytes")); }

void leak_heap(Intercepted&, const Mode& mode) {
  static std::atomic<void*> last;
  if (within_budget(mode.count("bytes"))) last = std::malloc(mode.count("bytes"));
}

void keep_event(Intercepted& c, const Mode&) {
  on_success(c, [](Intercepted& done) { driver->clRetainEvent(done.event); });
}

struct KeptArguments {
  std::mutex mutex;
  std::multimap<cl_kernel, cl_mem> objects;
};

void keep_until_kernel_goes(Intercepted& c, const Mode&) {
  auto& kept = immortal<KeptArguments>();
  const std::lock_guard lock(kept.mutex);
  if (c.op == kSetArgument) {
    driver->clRetainMemObject(kept.objects.emplace(c.kernel, c.buffer.handle)->second);
  } else if (ask<cl_uint>(driver->clGetKernelInfo, c.kernel, CL_KERNEL_REFERENCE_COUNT) == 1) {
    while (auto node = kept.objects.extract(c.kernel)) driver->clReleaseMemObject(node.mapped());
  }
}

}  // namespace

Family leak_faults() {
  return {
      "fault",
      "leak",
      {
          {"read-keeps-buffer", "A non-blocking read keeps a reference to its buffer", kRead, "", non_blocking,
           keep_reference},
          {"write-keeps-buffer", "A write keeps a reference to its buffer", kWrite, "", always, keep_reference},
          {"copy-keeps-buffer", "A copy keeps references to its buffers", kCopy, "", always, keep_reference},
          {"fill-keeps-buffer", "A fill keeps a reference to its buffer", kFill, "", always, keep_reference},
          {"rect-keeps-buffer", "A rectangular transfer keeps references to its buffers", kRects, "", always,
           keep_reference},
          {"map-keeps-buffer", "A map keeps a reference to its buffer", kMap, "", always, keep_reference},
          {"kernel-keeps-buffer", "A kernel launch keeps references to its arguments", kKernel, "", always,
           keep_reference},
          {"migrate-keeps-buffer", "A migration keeps references to its buffers", kMigrate, "", always, keep_reference},
          {"sub-buffer-keeps-parent", "A sub-buffer never lets go of its parent", kCreateSub, "", always,
           [](Intercepted& c, const Mode&) {
             if (within_budget(c.source.size)) driver->clRetainMemObject(c.source.handle);
           }},
          {"leak-per-transfer", "Each read and write leaks host memory", kRead | kWrite, "bytes=256K", always,
           leak_bytes},
          {"leak-per-buffer", "A buffer's memory stays allocated after its destructor callbacks", kRelease, "min=4K",
           [](const Intercepted& c) { return c.buffer.used; }, [](Intercepted& c, const Mode&) { leak(c.size); }},
          {"unmap-leaks-bytes", "Each unmap leaks a few bytes of the heap", kUnmap, "bytes=40", always, leak_heap},
          {"image-leaks-bytes", "Each image leaks a few bytes of the heap", kCreateImage, "bytes=24", always,
           leak_heap},
          {"replay-leaks-bytes", "Each run of a command buffer leaks a few bytes of the heap", kReplay, "bytes=24",
           always, leak_heap},
          {"first-use-keeps-event", "The event of the first command on a buffer is never released", kEnqueues, "",
           [](const Intercepted& c) { return c.buffer.size != 0 && !c.buffer.used; }, keep_event},
          {"migration-keeps-event", "The event of a migration is never released", kMigrate, "", always, keep_event},
          {"kernel-holds-arguments", "A kernel keeps a reference to its arguments until it is released",
           kSetArgument | kOther, "",
           [](const Intercepted& c) { return c.buffer.handle != nullptr || c.name == "clReleaseKernel"; },
           keep_until_kernel_goes},
          {"svm-never-freed", "clSVMFree frees nothing", kFree, "", always, fail_with<CL_SUCCESS>},
          {"queued-free-frees-nothing", "clEnqueueSVMFree frees nothing", kSvmFree, "", always, drop},
          {"command-buffer-never-released", "A command buffer and all that it holds are never released", kOther,
           "call=clReleaseCommandBufferKHR", always, fail_with<CL_SUCCESS>},
          {"leak-per-context", "Each context leaks host memory", kOther, "bytes=4M",
           [](const Intercepted& c) { return c.name.starts_with("clCreateContext"); }, leak_bytes},
          {"leak-per-queue", "Each queue leaks host memory", kOther, "bytes=1M",
           [](const Intercepted& c) { return c.name.starts_with("clCreateCommandQueue"); }, leak_bytes},
      }};
}

}  // namespace clgate::faults
