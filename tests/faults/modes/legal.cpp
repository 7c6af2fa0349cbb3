// Choices that the specification leaves to the driver. Every contract must still pass.
#include <atomic>
#include <set>
#include <thread>

#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

void touch(Intercepted& c) {
  cl_command_queue queue = driver->clCreateCommandQueue(c.context, device_of(c), 0, nullptr);
  const std::array<char, 128> zeros{};
  const size_t width = c.size < zeros.size() ? 1 : zeros.size();
  driver->clEnqueueFillBuffer(queue, c.buffer.handle, zeros.data(), width, 0, c.size - c.size % width, 0, nullptr,
                              nullptr);
  driver->clFinish(queue);
  driver->clReleaseCommandQueue(queue);
}

void copy_source(Intercepted& c, const Mode&) {
  if (c.host == nullptr || c.size > c.buffer.size) return;
  const auto copy = std::make_shared<std::string>(static_cast<const char*>(c.host), c.size);
  c.host = copy->data();
  on_success(c, [copy](Intercepted& done) { keep_until(done.event, copy); });
}

// Memory that an earlier command may still be filling cannot be taken early.
bool source_is_settled(const Intercepted& c) { return !c.blocking && pageable(c); }

void release_late(Intercepted& c, const Mode& mode) {
  if (driver->clRetainMemObject(c.buffer.handle) != CL_SUCCESS) return;
  later(std::chrono::milliseconds(mode.count("ms")),
        [buffer = c.buffer.handle] { driver->clReleaseMemObject(buffer); });
}

struct Pool {
  std::mutex mutex;
  std::vector<std::shared_ptr<void>> blocks;
};

void pool_memory(Intercepted& c, const Mode&) {
  constexpr size_t kLargestPooled = 1 << 30;
  auto& pool = immortal<Pool>();
  const std::lock_guard lock(pool.mutex);
  if (c.op != kRelease) {
    pool.blocks.clear();
  } else if (c.buffer.used && c.buffer.root == c.buffer.handle && c.buffer.host == nullptr &&
             c.size <= kLargestPooled &&
             ask<cl_uint>(driver->clGetMemObjectInfo, c.buffer.handle, CL_MEM_REFERENCE_COUNT) == 1) {
    pool.blocks.push_back(resident_memory(c.size));
  }
}

struct Ledger {
  std::mutex mutex;
  std::set<cl_mem> charged;
  size_t total = 0;
};

// Counts a buffer against the capacity until it is destroyed; false if it does not fit.
bool charge(cl_mem buffer, size_t size, size_t capacity) {
  auto& ledger = immortal<Ledger>();
  std::unique_lock lock(ledger.mutex);
  if (ledger.charged.contains(buffer)) return true;
  if (ledger.total + size > capacity) return false;
  ledger.charged.insert(buffer);
  ledger.total += size;
  lock.unlock();
  when_destroyed(buffer, [&ledger, buffer, size] {
    const std::lock_guard held(ledger.mutex);
    ledger.charged.erase(buffer);
    ledger.total -= size;
  });
  return true;
}

void limit_memory(Intercepted& c, const Mode& mode) {
  const cl_ulong capacity = mode.count("capacity");
  if (c.op == kDeviceInfo && c.param == CL_DEVICE_GLOBAL_MEM_SIZE) answer(c, capacity);
  if (c.op == kDeviceInfo && c.param == CL_DEVICE_MAX_MEM_ALLOC_SIZE) answer(c, capacity / 4);
  if ((c.op == kCreate || c.op == kAllocate) && c.size > capacity / 4) refuse(c, CL_INVALID_BUFFER_SIZE);
}

void run_out_at_create(Intercepted& c, const Mode& mode) {
  limit_memory(c, mode);
  if (c.op != kCreate) return;
  on_success(c, [&mode](Intercepted& done) {
    if (charge(done.buffer.handle, done.size, mode.count("capacity"))) return;
    driver->clReleaseMemObject(done.buffer.handle);
    done.status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  });
}

void run_out_at_use(Intercepted& c, const Mode& mode) {
  limit_memory(c, mode);
  if ((c.op & kEnqueues) == 0) return;
  for (const Memory& memory : memory_in(c)) {
    if (!charge(memory.root, memory_of(memory.root).size, mode.count("capacity")))
      refuse(c, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  }
}

bool first_in_thread(const Intercepted&) {
  thread_local bool launched = false;
  return !std::exchange(launched, true);
}

bool first_use(const Intercepted& c) { return c.buffer.size != 0 && !c.buffer.used; }

void stall(Intercepted&, const Mode& mode) { std::this_thread::sleep_for(std::chrono::milliseconds(mode.count("ms"))); }

void move_other_memory(Intercepted& c, const Mode&) {
  constexpr size_t kBytes = 16 << 20;
  auto& pool = immortal<Pool>();
  const std::lock_guard lock(pool.mutex);
  if (c.op == kCreate && c.size > kBytes) pool.blocks.clear();
  if (c.op == kFinish && pool.blocks.empty()) pool.blocks.push_back(resident_memory(kBytes));
}

bool needs_opencl_2(std::string_view name) {
  constexpr std::array kParts{"SVM",       "WithProperties", "Pipe",     "WithIL",           "CloneKernel",
                              "HostTimer", "SubGroup",       "ExecInfo", "ContextDestructor"};
  return std::ranges::any_of(kParts, [&](const char* part) { return name.find(part) != std::string_view::npos; });
}

void be_opencl_1_2(Intercepted& c, const Mode&) {
  if (needs_opencl_2(c.name)) die(std::string(c.name) + " does not exist in OpenCL 1.2");
  if (c.op == kMemInfo && c.param >= CL_MEM_USES_SVM_POINTER) refuse(c, CL_INVALID_VALUE);
  if (c.op == kStamp && c.param == CL_PROFILING_COMMAND_COMPLETE) refuse(c, CL_INVALID_VALUE);
  if ((c.op & (kPlatformInfo | kDeviceInfo)) == 0) return;
  if (asks<CL_PLATFORM_VERSION, CL_DEVICE_VERSION>(c)) {
    on_success(c, [](Intercepted& done) { done.answer.replace(0, std::strlen("OpenCL 1.2"), "OpenCL 1.2"); });
  }
  if (c.param == CL_DEVICE_OPENCL_C_VERSION) answer_text(c, "OpenCL C 1.2 ");
  const bool newer =
      (c.param >= CL_PLATFORM_HOST_TIMER_RESOLUTION && c.param <= CL_PLATFORM_EXTENSIONS_WITH_VERSION) ||
      (c.param >= CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS && c.param <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED);
  if (newer) refuse(c, CL_INVALID_VALUE);
}

}  // namespace

Family legal_modes() {
  return {
      "legal",
      "choice",
      {
          {"pace", "Transfers take a fixed latency plus their size at a fixed rate", kTransfers, "us=100,rate=1",
           always, pace, kTimed},
          {"eager-allocation", "A buffer gets its memory when it is created", kCreate, "max=1G",
           [](const Intercepted& c) { return c.host == nullptr; },
           [](Intercepted& c, const Mode&) { on_success(c, touch); }},
          {"early-source", "A non-blocking write from pageable memory takes its source when it is enqueued", kWrite, "",
           source_is_settled, copy_source},
          {"late-release", "A buffer is destroyed some milliseconds after its release", kRelease, "ms=20", always,
           release_late},
          {"pooled-memory", "Released memory is kept until the next buffer or image is created",
           kCreate | kCreateImage | kRelease, "", always, pool_memory},
          {"overcommit", "The device is small, and never reports that it is full", kCreate | kAllocate | kDeviceInfo,
           "capacity=1G", always, limit_memory},
          {"full-at-create", "The device is small, and clCreateBuffer reports that it is full",
           kCreate | kAllocate | kDeviceInfo, "capacity=1G", always, run_out_at_create},
          {"full-at-use", "The device is small, and a buffer's first use reports that it is full",
           kCreate | kAllocate | kDeviceInfo | kEnqueues, "capacity=1G", always, run_out_at_use},
          {"costly-first-use", "The first command on a buffer takes much longer", kEnqueues, "us=2000,rate=0.2",
           first_use, pace, kTimed},
          {"costly-first-launch", "The first kernel launch of each host thread takes much longer", kKernel, "ms=100",
           first_in_thread, stall},
          {"costly-pageable", "Transfers to and from pageable memory are much slower than pinned ones", kTransfers,
           "us=100,rate=0.5", pageable, pace, kTimed},
          {"costly-map", "Map and unmap are much slower than read and write", kMap | kUnmap, "us=100,rate=0.25", always,
           pace, kTimed},
          {"costly-kernel-after-unmap", "A kernel is much slower on a buffer last written through a map", kKernel,
           "us=100,rate=0.25",
           [](const Intercepted& c) {
             return std::ranges::any_of(c.others, [](const Memory& m) { return m.last_writer == kUnmap; });
           },
           pace, kTimed},
          {"map-copies-in-call", "A large map or unmap spends the time of its copy inside the call", kMap | kUnmap,
           "min=16M,ms=20", always, stall},
          {"late-migration-list", "A migration that has to wait reads the caller's list after the call",
           kMigrate | kFinish, "", always, read_late<&Intercepted::array>},
          {"late-origin", "A rectangle or an image command that has to wait reads the caller's origin after the call",
           kRects | kReadImage | kWriteImage | kFinish, "", always, read_late<&Intercepted::array>},
          {"eager-svm", "SVM gets its memory when it is allocated", kAllocate, "min=1", always,
           [](Intercepted& c, const Mode&) {
             on_success(c, [](Intercepted& done) {
               if (done.host != nullptr) std::memset(done.host, 0, done.size);
             });
           }},
          {"free-refuses-allocation", "clSVMAlloc returns null while another thread frees SVM", kAllocate | kFree,
           "lasts=0", always, refuse_during_free},
          {"map-count-zero", "CL_MEM_MAP_COUNT is always zero", kMemInfo, "", asks<CL_MEM_MAP_COUNT>,
           [](Intercepted& c, const Mode&) { answer(c, cl_uint{0}); }},
          {"restless-memory",
           "Other memory of the process goes when a large buffer is created, and is back after a wait",
           kCreate | kFinish, "", always, move_other_memory},
          {"serial-queues", "Commands of different queues take as long as if they never overlapped", kEnqueues, "",
           always, [](Intercepted& c, const Mode&) { c.duration.exclusive = true; }, kTimed},
          {"opencl-1.2", "Reports OpenCL 1.2, and aborts on any later function", kAnyCall, "", always, be_opencl_1_2},
      }};
}

}  // namespace clgate::faults
