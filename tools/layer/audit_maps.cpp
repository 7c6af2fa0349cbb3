// Maps whose memory is not the object's own.
#include <sys/mman.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

#include "audit_memory.hpp"
#include "audit_objects.hpp"
#include "audit_progress.hpp"
#include "layer/discrete.hpp"
#include "layer/effects.hpp"
#include "layer/objects.hpp"

namespace clgate::layer::audit {
namespace {

using Step = std::function<void(Intercepted&)>;
// The object, which is null for SVM, and the mapped pointer.
using MapKey = std::pair<cl_mem, void*>;

struct AlteredMaps {
  std::mutex mutex;
  std::multimap<MapKey, Step> at_unmap;
  std::deque<std::pair<void*, size_t>> revoked;  // oldest first
};

void at_unmap(const Intercepted& map, Step step) {
  auto& maps = immortal<AlteredMaps>();
  const std::lock_guard lock(maps.mutex);
  maps.at_unmap.emplace(MapKey{map.buffer.handle, map.host}, std::move(step));
}

Step take_step(const MapKey& key) {
  auto& maps = immortal<AlteredMaps>();
  const std::lock_guard lock(maps.mutex);
  auto node = maps.at_unmap.extract(key);
  return node.empty() ? nullptr : std::move(node.mapped());
}

void forget_maps_of(cl_mem handle) {
  auto& maps = immortal<AlteredMaps>();
  // Their pages are revoked when this goes, which takes the lock again.
  std::vector<Step> dropped;
  const std::lock_guard lock(maps.mutex);
  auto entry = maps.at_unmap.lower_bound({handle, nullptr});
  for (; entry != maps.at_unmap.end() && entry->first.first == handle; entry = maps.at_unmap.erase(entry))
    dropped.push_back(std::move(entry->second));
}

// The addresses stay taken for a while, so that a stale pointer faults and does not reach the next map.
void revoke(void* pages, size_t size) {
  constexpr size_t kMostRevoked = 256;
  auto& maps = immortal<AlteredMaps>();
  const std::lock_guard lock(maps.mutex);
  maps.revoked.emplace_back(::mmap(pages, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0), size);
  if (maps.revoked.size() <= kMostRevoked) return;
  ::munmap(maps.revoked.front().first, maps.revoked.front().second);
  maps.revoked.pop_front();
}

std::shared_ptr<void> revocable_pages(size_t size) {
  void* pages = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;  // NOLINT(performance-no-int-to-ptr)
  return {pages, [size](void* start) { revoke(start, size); }};
}

// Drivers take a map with no flags for one that reads and writes.
cl_map_flags flags_as_meant(const Intercepted& c, const Object& object) {
  if (c.flags != 0) return c.flags;
  return (object.flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)) != 0 ? CL_MAP_READ
                                                                               : CL_MAP_READ | CL_MAP_WRITE;
}

// Each of these two puts a read into `host` in the place of the map, and returns the write that is to be its unmap.
std::function<cl_int(Intercepted&)> map_buffer_to(char* host, Intercepted& c, const Object& object) {
  c.call = [host, flags = flags_as_meant(c, object)](Intercepted& x) {
    if (const cl_int status = validate_map(x); status != CL_SUCCESS) return status;
    x.host = host;
    x.flags = flags;
    return map_by_reading(x);
  };
  return [offset = c.offset, size = c.size, flags = flags_as_meant(c, object)](Intercepted& x) {
    // Another map may have the same pointer.
    x.offset = offset;
    x.size = size;
    x.flags = flags;
    return unmap_by_writing(x);
  };
}

std::function<cl_int(Intercepted&)> map_image_to(char* host, Intercepted& c, const Object& object) {
  const size_t row = object.row_pitch;
  const size_t slice = object.slice_pitch;
  c.call = [=](Intercepted& x) {
    if (x.row_pitch_out == nullptr || (slice != 0 && x.slice_pitch_out == nullptr)) return CL_INVALID_VALUE;
    *x.row_pitch_out = row;
    if (x.slice_pitch_out != nullptr) *x.slice_pitch_out = slice;
    x.host = host;
    return driver->clEnqueueReadImage(x.queue, x.buffer.handle, x.blocking, x.corner.origin.data(), x.region.data(),
                                      row, slice, host, LAYER_EVENTS(x));
  };
  return [=, origin = c.corner.origin, region = c.region, flags = flags_as_meant(c, object)](Intercepted& x) {
    if ((flags & kWritingMap) == 0) return driver->clEnqueueMarkerWithWaitList(x.queue, LAYER_EVENTS(x));
    return driver->clEnqueueWriteImage(x.queue, x.buffer.handle, CL_FALSE, origin.data(), region.data(), row, slice,
                                       host, LAYER_EVENTS(x));
  };
}

void map_host_pointer(Intercepted& c, const Object& object) {
  const Triple& at = c.corner.origin;
  const size_t offset =
      c.op == kMap ? c.offset
                   : at[0] * pixel_size(c.buffer.handle) + at[1] * object.row_pitch + at[2] * object.slice_pitch;
  const auto write = (c.op == kMap ? map_buffer_to : map_image_to)(object.host + offset, c, object);
  on_success(c, [write](Intercepted& done) { at_unmap(done, [write](Intercepted& unmap) { unmap.call = write; }); });
}

// Earlier commands may still use the pages, so they go only when the unmap has run. It is run at once where that is
// possible, so that a stale pointer fails every time.
void map_revocably(Intercepted& c, Object object) {
  size_t size = c.size;
  if (c.op == kMapImage) {
    object.row_pitch = c.region[0] * pixel_size(c.buffer.handle);
    if (object.slice_pitch != 0) object.slice_pitch = object.row_pitch * c.region[1];
    size *= pixel_size(c.buffer.handle);
  }
  // The driver is left to refuse a map that is too large.
  if (size > ask<size_t>(driver->clGetMemObjectInfo, c.buffer.handle, CL_MEM_SIZE)) return;
  const std::shared_ptr<void> pages = revocable_pages(size);
  if (pages == nullptr) return;
  std::memset(pages.get(), kGarbage, size);
  const auto write = (c.op == kMap ? map_buffer_to : map_image_to)(static_cast<char*>(pages.get()), c, object);
  const Step unmap_and_revoke = [write, pages](Intercepted& unmap) {
    unmap.call = write;
    on_success(unmap, [pages](Intercepted& done) {
      if (behaviour() != Behaviour::unmapped_is_gone || !settle(done)) keep_until(done.event, pages);
    });
  };
  on_success(c, [unmap_and_revoke](Intercepted& done) { at_unmap(done, unmap_and_revoke); });
}

bool can_be_revoked(const Intercepted& c, const Object& object) {
  return object.host == nullptr &&
         (c.op == kMap || ((object.flags & kHostAccess) == 0 && !is_image_array_1d(c.buffer.handle)));
}

void spoil(Intercepted& map) {
  if (settle(map)) host_rows(map).for_each([](char* row, size_t size) { std::memset(row, kGarbage, size); });
}

// Whether the program has another map of the same memory, through which it may write.
bool is_mapped_for_writing(const Intercepted& c) {
  return std::ranges::any_of(
      live_mappings(), [&](const Mapping& m) { return m.buffer.root == c.buffer.root && m.flags != CL_MAP_READ; });
}

// Runs the commands that an unmap follows, which may still use the mapped memory.
bool settle_before(const Intercepted& unmap) {
  Intercepted marker{.queue = unmap.queue, .waits = unmap.waits};
  if (driver->clEnqueueMarkerWithWaitList(marker.queue, LAYER_EVENTS(marker)) != CL_SUCCESS) return false;
  const bool has_ended = settle(marker);
  driver->clReleaseEvent(marker.event);
  return has_ended;
}

// The memory of a read-only map may be protected, so it is written only where the program has done so.
void undo_stores_at_unmap(Intercepted& map) {
  if (is_mapped_for_writing(map) || !settle(map)) return;
  const Rows rows = host_rows(map);
  const auto before = std::make_shared<std::string>();
  rows.for_each([&](const char* row, size_t size) { before->append(row, size); });
  at_unmap(map, [rows, before](Intercepted& unmap) {
    if (!settle_before(unmap)) return;
    const char* former = before->data();
    rows.for_each([&](char* row, size_t size) {
      if (std::memcmp(row, former, size) != 0) std::memcpy(row, former, size);
      former += size;
    });
  });
}

}  // namespace

void alter_map(Intercepted& c, Site& site) {
  const auto object = object_of(c.buffer.handle);
  // Fine-grained SVM is left alone, and so is a buffer over any SVM.
  if (c.op == kSvmMap ? has_lost_sight() || allocation_of(c.host) == nullptr
                      : !object || allocation_of(object->host) != nullptr)
    return;
  const SiteId owner = owner_of(c);
  if (c.flags == CL_MAP_WRITE_INVALIDATE_REGION && site.takes(Behaviour::invalidated_map, owner)) on_success(c, spoil);
  if (!object) return;
  if (behaviour() == Behaviour::lost_stores && c.flags != CL_MAP_READ) {
    for (cl_mem handle : {c.buffer.handle, object->root}) forget_maps_of(handle);
  }
  // No driver takes stores back from the program's own memory. There a copied host pointer shows their loss.
  if (c.flags == CL_MAP_READ && object->host == nullptr && site.takes(Behaviour::lost_stores, owner))
    on_success(c, undo_stores_at_unmap);
  if (object->is_copied) map_host_pointer(c, *object);
  if (!can_be_revoked(c, *object)) return;
  // A driver that maps the object's own memory would show the data of a held map too early.
  if (!c.blocking && site.takes(Behaviour::late_delivery, owner)) map_revocably(c, *object);
  if (site.takes(Behaviour::unmapped_is_gone, owner)) {
    map_revocably(c, *object);
    on_success(c, settle);
  }
}

void alter_unmap(Intercepted& c) {
  if (const Step step = take_step({c.buffer.handle, c.host})) step(c);
}

void forget_maps_when_destroyed(Intercepted& c) {
  on_success(c, [](Intercepted& done) {
    when_destroyed(done.buffer.handle, [handle = done.buffer.handle] { forget_maps_of(handle); });
  });
}

}  // namespace clgate::layer::audit
