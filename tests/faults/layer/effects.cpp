#include "faults/layer/effects.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <thread>

namespace clgate::faults {
namespace {

class Timer {
 public:
  Timer() : thread_([this] { serve(); }) {
    // Registered after the driver was loaded, so it runs while the driver still works.
    std::atexit([] { immortal<Timer>().stop(); });
  }

  void add(Clock::time_point due, std::function<void()> action) {
    const std::lock_guard lock(mutex_);
    actions_.emplace(due, std::move(action));
    changed_.notify_one();
  }

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    while (!stopping_ || !actions_.empty()) {
      if (actions_.empty()) {
        changed_.wait(lock);
      } else if (const auto due = actions_.begin()->first; !stopping_ && Clock::now() < due) {
        changed_.wait_until(lock, due);
      } else {
        const auto next = actions_.extract(actions_.begin());
        lock.unlock();
        next.mapped()();
        lock.lock();
      }
    }
  }

  void stop() {
    std::unique_lock lock(mutex_);
    stopping_ = true;
    changed_.notify_one();
    lock.unlock();
    thread_.join();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::multimap<Clock::time_point, std::function<void()>> actions_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace

bool pinned(const Intercepted& c) {
  return std::ranges::any_of(live_mappings(), [&](const Mapping& m) {
    return reinterpret_cast<uintptr_t>(c.host) - reinterpret_cast<uintptr_t>(m.pointer) < m.size;
  });
}

void drop(Intercepted& c, const Mode&) {
  c.call = [](Intercepted& x) {
    const cl_int status = driver->clEnqueueMarkerWithWaitList(x.queue, LAYER_EVENTS(x));
    return status == CL_SUCCESS && x.blocking ? driver->clWaitForEvents(1, &x.event) : status;
  };
}

void round_size_down(Intercepted& c, const Mode& mode) {
  c.size -= c.size % std::max({mode.count("unit"), c.pattern.size(), size_t{1}});
  if (c.size == 0) drop(c, mode);
}

void slow(Intercepted& c, const Mode& mode) { c.duration.stretch /= 1 - mode.number("percent") / 100; }

void pace(Intercepted& c, const Mode& mode) {
  if (mode.number("rate") == 0) die("rate must be above 0");
  c.duration.floor += std::chrono::duration<double>(mode.number("us") / 1e6 +
                                                    static_cast<double>(c.size) / (mode.number("rate") * 1e9));
}

void hang(Intercepted&, const Mode&) { hang_forever(); }

void hang_forever() {
  for (;;) pause();
}

void crash_now() {
#ifdef __SANITIZE_ADDRESS__
  std::signal(SIGSEGV, SIG_DFL);  // the sanitizer's handler would turn the signal into an exit status
#endif
  *static_cast<volatile char*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) = 0;
  std::abort();
}

void wipe(Intercepted& c, cl_mem buffer, size_t offset, size_t size) {
  if (size == 0) return;
  const char zero = 0;
  cl_event wiped = nullptr;
  driver->clEnqueueFillBuffer(c.queue, buffer, &zero, 1, offset, size, c.wait_count(), c.wait_list(), &wiped);
  wait_also_for(c, wiped);
}

void hold_back(Intercepted& c) {
  cl_event gate = driver->clCreateUserEvent(context_of(c), nullptr);
  if (gate == nullptr) return;
  c.waits.push_back(gate);
  c.afterwards.emplace_back([gate](Intercepted&) {
    later(std::chrono::milliseconds(5), [gate] {
      driver->clSetUserEventStatus(gate, CL_COMPLETE);
      driver->clReleaseEvent(gate);
    });
  });
}

void later(Clock::duration delay, std::function<void()> action) {
  immortal<Timer>().add(Clock::now() + delay, std::move(action));
}

std::shared_ptr<void> resident_memory(size_t size) {
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (pages == MAP_FAILED) return nullptr;  // NOLINT(performance-no-int-to-ptr)
  return {pages, [size](void* start) { munmap(start, size); }};
}

void refuse_during_free(Intercepted& c, const Mode& mode) {
  static std::atomic<int> frees_under_way = 0;
  static std::atomic<bool> is_wedged = false;
  static std::atomic<bool> is_free_queued = false;
  if (c.op == kSvmFree || c.op == kFinish) is_free_queued = c.op == kSvmFree;
  if (!c.name.starts_with("clSVM")) return;
  if (c.op == kFree) {
    ++frees_under_way;
    usleep(100);
    --frees_under_way;
  } else if (frees_under_way > 0 || is_wedged || is_free_queued) {
    is_wedged = mode.count("lasts") == 1;
    refuse(c, CL_OUT_OF_RESOURCES);
  }
}

}  // namespace clgate::faults
