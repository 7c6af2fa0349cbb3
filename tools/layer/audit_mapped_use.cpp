// Commands on memory that is mapped, as "Accessing Mapped Regions of a Memory Object" in the specification has it.
#include <algorithm>
#include <atomic>
#include <mutex>

#include "audit_objects.hpp"
#include "audit_progress.hpp"
#include "audit_rules.hpp"
#include "layer/effects.hpp"
#include "layer/objects.hpp"

namespace clgate::layer::audit {
namespace {

using protocol::Rule;

struct OpenMap {
  cl_mem handle = nullptr;
  Object object;
  void* pointer = nullptr;
  SiteId site = 0;
  bool is_writing = false;
  size_t begin = 0;  // in the root; an image has an empty range
  size_t end = 0;
  cl_command_queue queue = nullptr;
  bool is_blocking = false;

  // A kernel may read what is mapped for reading, so only the bytes can tell whether it wrote.
  SiteId kernel = 0;
  size_t digest = 0;
};

struct OpenMaps {
  std::mutex mutex;
  std::vector<OpenMap> all;  // oldest first
};

void breach(Rule rule, SiteId site, const OpenMap& map) {
  note({Note::Kind::breach, static_cast<int>(rule), site, map.site, map.object.owner});
}

size_t digest_of(const OpenMap& map) {
  return Rows{static_cast<char*>(map.pointer), {map.end - map.begin, 1, 1}}.digest();
}

bool overlaps(const OpenMap& map, size_t begin, size_t size) { return map.begin < begin + size && begin < map.end; }

// The object itself and its parent count as mapped. A sub-buffer does so only where it overlaps the mapped region.
bool concerns(const OpenMap& map, const Memory& memory, const Object& object) {
  if (map.handle == memory.handle || map.object.root == memory.handle) return true;
  return map.object.root == object.root && memory.size != 0 && overlaps(map, object.origin, memory.size);
}

bool surely_writes(const Intercepted& c, const Memory& memory, const Object& object) {
  constexpr Ops kWriters = kWrite | kWriteRect | kWriteImage | kCopy | kCopyRect | kCopyImage | kFill | kFillImage |
                           kImageToBuffer | kBufferToImage;
  if (c.op == kKernel) return (object.flags & CL_MEM_WRITE_ONLY) != 0;
  return (c.op & kWriters) != 0 && memory.handle == c.buffer.handle;
}

// Bytes are compared only so often, since a sound program may do this in every frame.
void suspect_kernel(OpenMap& map, SiteId site) {
  static int comparisons_left = 64;
  if (map.kernel != 0 || !map.is_blocking || comparisons_left == 0) return;
  --comparisons_left;
  map.kernel = site;
  map.digest = digest_of(map);
}

void judge_kernel(OpenMap& map) {
  if (map.kernel != 0 && digest_of(map) != map.digest) breach(Rule::write_while_mapped, map.kernel, map);
  map.kernel = 0;
}

// A command that waits for a user event may begin only after an unmap that is yet to be enqueued.
void check_command(Intercepted& c, Site& site) {
  auto& maps = immortal<OpenMaps>();
  if (const std::lock_guard lock(maps.mutex); maps.all.empty()) return;
  if (!commands_run_freely()) return;
  const bool keeps_order = is_in_order(c.queue);
  const SiteId id = site.id();
  std::vector<std::pair<Rule, OpenMap>> broken;
  for (const Memory& memory : memory_in(c)) {
    const auto object = object_of(memory.handle);
    if (!object) continue;
    const std::lock_guard lock(maps.mutex);
    for (OpenMap& map : maps.all) {
      const bool comes_first = map.is_blocking || (keeps_order && map.queue == c.queue);
      if (!comes_first || !concerns(map, memory, *object)) continue;
      if (c.op == kMap) {
        if (map.is_writing && (c.flags & kWritingMap) != 0 && overlaps(map, object->origin + c.offset, c.size))
          broken.emplace_back(Rule::overlapping_maps, map);
      } else if (map.is_writing) {
        broken.emplace_back(Rule::use_while_mapped, map);
      } else if (surely_writes(c, memory, *object)) {
        broken.emplace_back(Rule::write_while_mapped, map);
      } else if (c.op == kKernel) {
        suspect_kernel(map, id);
      }
    }
  }
  on_success(c, [broken, id](Intercepted&) {
    for (const auto& [rule, map] : broken) breach(rule, id, map);
  });
}

void open_map(const Intercepted& c, SiteId site) {
  constexpr size_t kMostOpenMaps = 256;
  const auto object = object_of(c.buffer.handle);
  // Maps of a buffer over fine-grained SVM mean nothing.
  if (!object || c.flags == 0 || allocation_of(object->host) != nullptr) return;
  const size_t begin = c.op == kMap ? object->origin + c.offset : 0;
  auto& maps = immortal<OpenMaps>();
  const std::lock_guard lock(maps.mutex);
  if (maps.all.size() == kMostOpenMaps) maps.all.erase(maps.all.begin());
  maps.all.push_back({c.buffer.handle, *object, c.host, site, (c.flags & kWritingMap) != 0, begin,
                      c.op == kMap ? begin + c.size : 0, c.queue, c.blocking});
}

// If several maps have this pointer, nobody knows which one ends, so all are forgotten.
void close_maps(cl_mem handle, const void* pointer) {
  auto& maps = immortal<OpenMaps>();
  const auto is_closed = [&](const OpenMap& map) { return map.handle == handle && map.pointer == pointer; };
  const std::lock_guard lock(maps.mutex);
  for (OpenMap& map : maps.all) {
    if (is_closed(map)) judge_kernel(map);
  }
  std::erase_if(maps.all, is_closed);
}

void judge_kernels(Intercepted&) {
  auto& maps = immortal<OpenMaps>();
  const std::lock_guard lock(maps.mutex);
  std::ranges::for_each(maps.all, judge_kernel);
}

}  // namespace

void check_use_of_mapped(Intercepted& c, Site& site) {
  if (c.op == kUnmap) return close_maps(c.buffer.handle, c.host);
  if (c.op == kRelease && c.buffer.references == 0) {
    auto& maps = immortal<OpenMaps>();
    const std::lock_guard lock(maps.mutex);
    std::erase_if(maps.all, [&](const OpenMap& map) { return map.handle == c.buffer.handle; });
  }
  if ((c.op & kEnqueues & ~(kMigrate | kMapImage)) != 0) check_command(c, site);
  if ((c.op & (kMap | kMapImage)) != 0) on_success(c, [id = site.id()](Intercepted& done) { open_map(done, id); });
  if ((c.op & (kFinish | kWait)) != 0) on_success(c, judge_kernels);
}

}  // namespace clgate::layer::audit
