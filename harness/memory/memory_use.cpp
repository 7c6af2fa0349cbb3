#include "memory/memory_use.hpp"

#include <thread>

#include "os/heap.hpp"
#include "os/stopwatch.hpp"

namespace clgate::memory {

std::int64_t Gauge::growth() const {
  os::trim_heap();
  const auto bytes = used_bytes();
  if (!bytes) hindered(name + " has stopped answering");
  return *bytes - start;
}

std::vector<Gauge> usage_gauges() {
  const Session& opened = session();
  std::vector<host::MemoryCounter> counters = host::memory_counters(job().device.pci_address);
  const auto amd_usage = [&opened]() -> std::optional<std::int64_t> {
    const auto free = amd_free_memory(opened.device(), opened.capabilities());
    return free ? std::optional(-static_cast<std::int64_t>(*free)) : std::nullopt;
  };
  // DRM's per-process figure may leave out what AMD's compute runtime allocates; the runtime's own figure does not.
  if (amd_usage()) counters.insert(counters.begin(), {"AMD free-memory query", true, amd_usage});
  if (counters.size() == 1) return {{counters.back()}};
  return {{counters.front()}, {counters.back()}};
}

bool has_device_counter() { return job().device.unified_memory || usage_gauges().front().on_device; }

void end_unseen(const std::string& more) {
  const std::string reason = "no memory counter saw the buffer" + more;
  if (has_device_counter()) inconclusive(reason);
  hindered(reason + "\nthis host has no counter of the device's memory");
}

bool comes_true(const std::function<bool()>& condition, double seconds) {
  const os::Stopwatch stopwatch;
  for (std::chrono::microseconds pause(50); !condition(); pause += pause / 4) {
    if (stopwatch.seconds() > seconds) return condition();
    queue().finish();
    std::this_thread::sleep_for(pause);
  }
  return true;
}

void Destructors::watch(const Operand& object) {
  if (object.object == nullptr) return;
  sequence::Features release{"release"};
  sequence::add_features_of(object.kind, release);
  meet(release);
  watch(cl::Memory(object.object, true));
}

constexpr const char* kNeverDestroyed = "never destroyed";
constexpr double kUsualSeconds = 0.005;

bool Destructors::all_run() const {
  static double seconds_allowed = 2;
  const auto none_pending = [this] { return pending() == 0; };
  if (comes_true(none_pending, kUsualSeconds)) return true;
  if (expects(kNeverDestroyed)) return false;
  // A driver may hold on to what its latest commands used until others take their place.
  const cl::Buffer other(session().context(), CL_MEM_READ_WRITE, 4_KiB);
  page_marker(other, 4_KiB).enqueue();
  responds(session());
  if (comes_true(none_pending, seconds_allowed)) return true;
  seconds_allowed = 0.1;
  return false;
}

void Destructors::let_run() const {
  if (was_shown(kNeverDestroyed)) {
    comes_true([this] { return pending() == 0; }, kUsualSeconds);
  } else {
    all_run();
  }
}

Assertion all_destroyed(const Destructors& destructors) {
  if (destructors.all_run()) return {};
  Assertion undestroyed{kNeverDestroyed,
                        fmt::format("the destructor callback of {} did not run after the last release",
                                    model::count_of(destructors.pending(), "memory object", "memory objects")),
                        device::claim_destroyed(destructors.group(), queue()())};
  // The bindings release in their destructors, which drop the error.
  const std::string release = "clReleaseMemObject";
  if (const std::string call = device::last_failed_call(release); call != release)
    undestroyed.failure.detail += "\nthe driver refused " + call;
  return undestroyed;
}

Assertion none_destroyed(const Destructors& destructors, int watched) {
  if (destructors.pending() == watched) return {};
  return {"destroyed early", "a destructor callback ran while its buffer was still needed",
          device::claim_alive(destructors.group(), watched)};
}

}  // namespace clgate::memory
