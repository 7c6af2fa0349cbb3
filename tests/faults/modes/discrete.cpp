// Separate host and device copies, as on a discrete GPU: a map is a read, and an unmap is a write.
#include "layer/discrete.hpp"
#include "faults/modes/families.hpp"

namespace clgate::faults {
namespace {

// The host memory behind live maps of buffers that have none of their own.
struct Staging {
  std::mutex mutex;
  std::map<const void*, std::shared_ptr<char[]>> blocks;
  size_t made = 0;
};

std::shared_ptr<void> take_staging(const void* pointer) {
  auto& staging = immortal<Staging>();
  const std::lock_guard lock(staging.mutex);
  auto node = staging.blocks.extract(pointer);
  return node.empty() ? nullptr : std::move(node.mapped());
}

char* make_staging(size_t size) {
  constexpr size_t kAlignment = 128;
  auto& staging = immortal<Staging>();
  const std::lock_guard lock(staging.mutex);
  // The allocator likes to return the block just freed, so the start moves about within it.
  const size_t shift = ++staging.made % 31 * kAlignment;
  const std::shared_ptr<char[]> block(new char[size + shift + kAlignment]);
  char* pointer = block.get() + shift + (kAlignment - reinterpret_cast<uintptr_t>(block.get()) % kAlignment);
  staging.blocks[pointer] = block;
  return pointer;
}

// Frees the staging memory of maps that are still live when their buffer goes.
void free_staging_with(cl_mem buffer) {
  when_destroyed(buffer, [buffer] {
    for (const Mapping& m : live_mappings()) {
      if (m.buffer.handle == buffer) take_staging(m.pointer);
    }
  });
}

cl_int map(Intercepted& c) {
  if (const cl_int status = validate_map(c); status != CL_SUCCESS) return status;
  c.host = c.buffer.host != nullptr ? c.buffer.host + c.offset : make_staging(c.size);
  const cl_int status = map_by_reading(c);
  if (status != CL_SUCCESS) take_staging(c.host);
  return status;
}

cl_int unmap(Intercepted& c) {
  if (!mapping_of(c.buffer.handle, c.host)) return CL_INVALID_VALUE;
  const cl_int status = unmap_by_writing(c);
  if (status == CL_SUCCESS && c.buffer.host == nullptr) keep_until(c.event, take_staging(c.host));
  return status;
}

void separate(Intercepted& c, const Mode&) {
  if (c.op == kCreate && (c.flags & kPlacement) == CL_MEM_USE_HOST_PTR) c.flags = swap_use_and_copy(c.flags);
  if ((c.op & (kCreate | kCreateSub)) != 0 && c.buffer.host == nullptr) {
    on_success(c, [](Intercepted& done) { free_staging_with(done.buffer.handle); });
  }
  if (c.op == kMap) c.call = map;
  if (c.op == kUnmap) c.call = unmap;
  if (c.op == kMemInfo) answer_as_discrete(c);
}

}  // namespace

Family discrete_modes() {
  return {"legal",
          "memory",
          {
              {"discrete", "Host and device keep separate copies of a buffer, which only map and unmap reconcile",
               kCreate | kCreateSub | kMap | kUnmap | kMemInfo, "",
               [](const Intercepted& c) { return c.buffer.size != 0 && allocation_of(c.buffer.host) == nullptr; },
               separate, kDiscrete},
          }};
}

}  // namespace clgate::faults
