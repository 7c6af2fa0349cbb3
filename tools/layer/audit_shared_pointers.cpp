// Two buffers over the same host memory. Making them is allowed and using both is not, so one that the program has
// only not released yet does no harm.
#include <map>
#include <mutex>

#include "audit_rules.hpp"
#include "layer/effects.hpp"
#include "layer/objects.hpp"

namespace clgate::layer::audit {
namespace {

// How many buffers on each side of one are compared with it, so that a call takes a bounded time.
constexpr int kNeighbours = 8;

struct HostBuffer {
  size_t size = 0;
  SiteId site = 0;
  uint64_t made = 0;  // on the clock below
  uint64_t last_used = 0;
};

struct HostBuffers {
  std::mutex mutex;
  std::map<std::pair<const char*, cl_mem>, HostBuffer> by_address;
  uint64_t clock = 0;
};

void note_use(const Memory& root) {
  auto& buffers = immortal<HostBuffers>();
  const std::lock_guard lock(buffers.mutex);
  const auto used = buffers.by_address.find({root.host, root.handle});
  if (used == buffers.by_address.end()) return;
  HostBuffer& one = used->second;
  one.last_used = ++buffers.clock;
  auto entry = used;
  for (int step = 0; step < kNeighbours && entry != buffers.by_address.begin(); ++step) --entry;
  for (int step = 0; step <= 2 * kNeighbours && entry != buffers.by_address.end(); ++step, ++entry) {
    const char* start = entry->first.first;
    const HostBuffer& other = entry->second;
    if (entry == used || start >= root.host + one.size || root.host >= start + other.size) continue;
    if (other.last_used < one.made) continue;
    const auto [earlier, later] = one.made < other.made ? std::pair(one, other) : std::pair(other, one);
    note({Note::Kind::breach, static_cast<int>(protocol::Rule::shared_host_pointer), later.site, earlier.site,
          later.site});
  }
}

}  // namespace

void check_shared_host_pointers(Intercepted& c, Site& site) {
  auto& buffers = immortal<HostBuffers>();
  if (c.op == kCreate && c.buffer.host != nullptr) {
    on_success(c, [&buffers, id = site.id()](Intercepted& done) {
      const std::lock_guard lock(buffers.mutex);
      buffers.by_address[{done.buffer.host, done.buffer.handle}] = {done.size, id, ++buffers.clock};
    });
  } else if (c.op == kRelease && c.buffer.references == 0) {
    const std::lock_guard lock(buffers.mutex);
    buffers.by_address.erase({c.buffer.host, c.buffer.handle});
  } else if ((c.op & kEnqueues & ~kUnmap) != 0) {
    on_success(c, [](Intercepted& done) {
      for (const Memory& memory : memory_in(done)) {
        if (memory.host != nullptr) note_use(memory_of(memory.root));
      }
    });
  }
}

}  // namespace clgate::layer::audit
