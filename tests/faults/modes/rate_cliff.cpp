// Commands that are right but slow.
#include <sys/mman.h>
#include <unistd.h>

#include <ctime>
#include <thread>

#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

// Looks at the middle of the target, since an allocator's header touches the first page.
bool untouched(const Intercepted& c) {
  char* middle = static_cast<char*>(c.host) + c.size / 2;
  unsigned char resident = 1;
  mincore(middle - reinterpret_cast<uintptr_t>(middle) % getpagesize(), 1, &resident);
  return (resident & 1) == 0;
}

bool has_host_argument(const Intercepted& c) {
  return std::ranges::any_of(
      c.others, [](const Memory& m) { return (m.flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) != 0; });
}

void pace_whole_buffer(Intercepted& c, const Mode& mode) {
  const size_t size = std::exchange(c.size, c.buffer.size);
  pace(c, mode);
  c.size = size;
}

void walk_allocations(Intercepted&, const Mode& mode) {
  timeline::wait_until(Clock::now() + std::chrono::nanoseconds(mode.count("ns") * live_allocations()));
}

void add_overhead(Intercepted&, const Mode& mode) {
  timeline::wait_until(Clock::now() + std::chrono::microseconds(mode.count("us")));
}

void pause_first(Intercepted&, const Mode& mode) {
  std::this_thread::sleep_for(std::chrono::microseconds(mode.count("us")));
}

void age(Intercepted&, const Mode& mode) {
  static std::atomic<size_t> earlier = 0;
  timeline::wait_until(Clock::now() + std::chrono::microseconds(mode.count("us") * earlier++));
}

// By the processor's clock, so that a busy host does not lessen it.
void burn_first(Intercepted&, const Mode& mode) {
  const std::clock_t end = std::clock() + static_cast<std::clock_t>(mode.number("us") / 1e6 * CLOCKS_PER_SEC);
  while (std::clock() < end) {
  }
}

void start_polling(Intercepted&, const Mode&) {
  std::thread([] {
    for (;;) static_cast<void>(std::clock());
  }).detach();
}

}  // namespace

Family rate_cliff_faults() {
  return {
      "fault",
      "rate-cliff",
      {
          {"slow-read", "Reads are slower", kRead, "percent=25", always, slow, kTimed},
          {"slow-write", "Writes are slower", kWrite, "percent=25", always, slow, kTimed},
          {"slow-pinned-read", "Reads into pinned memory are slower", kRead, "percent=50", pinned, slow, kTimed},
          {"slow-pageable-read", "Reads into pageable memory are slower", kRead, "percent=50", pageable, slow, kTimed},
          {"slow-pageable-write", "Writes from pageable memory are slower", kWrite, "percent=50", pageable, slow,
           kTimed},
          {"slow-non-blocking", "Non-blocking reads and writes are slower", kRead | kWrite, "percent=50", non_blocking,
           slow, kTimed},
          {"slow-unaligned-read", "Reads to an unaligned target are slower", kRead, "percent=75,align=16", always, slow,
           kTimed},
          {"slow-untouched-read", "Reads into pages that were never touched are slower", kRead, "percent=75", untouched,
           slow, kTimed},
          {"slow-copy", "Copies between buffers are slower", kCopy, "percent=50", always, slow, kTimed},
          {"slow-fill", "Fills are slower", kFill, "percent=50", always, slow, kTimed},
          {"slow-map", "Maps are slower", kMap, "percent=75", always, slow, kTimed},
          {"slow-unmap", "Unmaps are slower", kUnmap, "percent=75", always, slow, kTimed},
          {"small-map-moves-all", "A map of a small part of a buffer takes as long as moving all of it", kMap,
           "us=0,rate=5", [](const Intercepted& c) { return c.size < c.buffer.size; }, pace_whole_buffer, kTimed},
          {"svm-copy-walks-allocations", "A copy of SVM takes longer with each allocation that is alive", kSvmCopy,
           "ns=250", always, walk_allocations},
          {"slow-odd-pitch", "Rectangles whose row pitch is odd are slower", kRects, "percent=75",
           [](const Intercepted& c) { return c.corner.row_pitch % 2 == 1; }, slow, kTimed},
          {"slow-kernel", "Kernels are slower", kKernel, "percent=50", always, slow, kTimed},
          {"slow-kernel-on-host-memory", "Kernels on buffers placed in host memory are slower", kKernel, "percent=75",
           has_host_argument, slow, kTimed},
          {"slow-migrate", "Migrations are slower", kMigrate, "percent=75", always, slow, kTimed},
          {"call-overhead", "Every enqueue takes longer to return", kEnqueues, "us=200", always, add_overhead},
          {"stall", "Some reads and writes stall", kRead | kWrite, "us=20000,every=10", always, pause_first},
          {"aging", "Each read and write takes longer than the one before it", kRead | kWrite, "us=20", always, age},
          {"busy-transfers", "Reads and writes burn processor time", kRead | kWrite, "us=2000", always, burn_first},
          {"polling-thread", "From the first read or write on, a thread polls without a pause", kRead | kWrite, "nth=1",
           always, start_polling},
          {"slow-create", "Making a buffer takes longer", kCreate, "us=2000", always, add_overhead},
      }};
}

}  // namespace clgate::faults
