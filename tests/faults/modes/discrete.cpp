// Separate host and device copies, as on a discrete GPU: a map is a read, and an unmap is a write.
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

bool overlaps_write_map(const Intercepted& c) {
  const size_t begin = c.buffer.origin + c.offset;
  return std::ranges::any_of(live_mappings(), [&](const Mapping& m) {
    const size_t other = m.buffer.origin + m.offset;
    return m.buffer.root == c.buffer.root && (m.flags & kWritingMap) != 0 && begin < other + m.size &&
           other < begin + c.size;
  });
}

cl_int validate_map(const Intercepted& c) {
  if (c.size == 0 || c.offset > c.buffer.size || c.size > c.buffer.size - c.offset) return CL_INVALID_VALUE;
  if ((c.flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}) != 0 && c.flags != CL_MAP_WRITE_INVALIDATE_REGION) {
    return CL_INVALID_VALUE;
  }
  if (flagged<CL_MAP_READ>(c) && buffer_has<CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS>(c))
    return CL_INVALID_OPERATION;
  if (writing_map(c) && (buffer_has<CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS>(c) || overlaps_write_map(c))) {
    return CL_INVALID_OPERATION;
  }
  return CL_SUCCESS;
}

// Reads the first `size` bytes of the command's range. With nothing to move it reads one byte to nowhere: a marker
// would do, but on an out-of-order queue it waits for unrelated commands.
cl_int download(Intercepted& c, size_t size) {
  static char nowhere = 0;
  void* target = size == 0 ? &nowhere : c.host;
  size = std::max<size_t>(size, 1);
  if (!buffer_has<CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS>(c)) {
    return driver->clEnqueueReadBuffer(c.queue, c.buffer.handle, c.blocking, c.offset, size, target, LAYER_EVENTS(c));
  }
  // The host may not read this buffer, but it may read a copy.
  cl_mem copy = driver->clCreateBuffer(context_of(c), CL_MEM_READ_WRITE, size, nullptr, nullptr);
  cl_event copied = nullptr;
  cl_int status = driver->clEnqueueCopyBuffer(c.queue, c.buffer.handle, copy, c.offset, 0, size, c.wait_count(),
                                              c.wait_list(), &copied);
  if (status == CL_SUCCESS) {
    status = driver->clEnqueueReadBuffer(c.queue, copy, c.blocking, 0, size, target, 1, &copied, &c.event);
    driver->clReleaseEvent(copied);
  }
  driver->clReleaseMemObject(copy);
  return status;
}

size_t bytes_to_move(const Intercepted& c) { return c.size - std::min(c.withheld, c.size); }

cl_int map(Intercepted& c) {
  if (const cl_int status = validate_map(c); status != CL_SUCCESS) return status;
  c.host = c.buffer.host != nullptr ? c.buffer.host + c.offset : make_staging(c.size);
  const cl_int status = download(c, flagged<CL_MAP_WRITE_INVALIDATE_REGION>(c) ? 0 : bytes_to_move(c));
  if (status != CL_SUCCESS) take_staging(c.host);
  return status;
}

cl_int unmap(Intercepted& c) {
  if (!mapping_of(c.buffer.handle, c.host)) return CL_INVALID_VALUE;
  const size_t size = writing_map(c) ? bytes_to_move(c) : 0;
  const cl_int status = size == 0 ? download(c, 0)
                                  : driver->clEnqueueWriteBuffer(c.queue, c.buffer.handle, CL_FALSE, c.offset, size,
                                                                 c.host, LAYER_EVENTS(c));
  if (status == CL_SUCCESS && c.buffer.host == nullptr) keep_until(c.event, take_staging(c.host));
  return status;
}

// The driver gets a copy of the application's memory, never the memory itself.
cl_mem_flags swap_use_and_copy(cl_mem_flags flags) { return flags ^ (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR); }

void answer_query(Intercepted& c) {
  if (c.param == CL_MEM_HOST_PTR) answer(c, c.buffer.host);
  if (c.param == CL_MEM_FLAGS && c.buffer.host != nullptr) {
    amend<cl_mem_flags>(c, [](cl_mem_flags flags) { return (flags & ~kPlacement) | CL_MEM_USE_HOST_PTR; });
  }
  if (c.param == CL_MEM_MAP_COUNT) {
    const auto is_ours = [&](const Mapping& m) { return m.buffer.handle == c.buffer.handle; };
    answer(c, static_cast<cl_uint>(std::ranges::count_if(live_mappings(), is_ours)));
  }
}

void separate(Intercepted& c, const Mode&) {
  if (c.op == kCreate && (c.flags & kPlacement) == CL_MEM_USE_HOST_PTR) c.flags = swap_use_and_copy(c.flags);
  if ((c.op & (kCreate | kCreateSub)) != 0 && c.buffer.host == nullptr) {
    on_success(c, [](Intercepted& done) { free_staging_with(done.buffer.handle); });
  }
  if (c.op == kMap) c.call = map;
  if (c.op == kUnmap) c.call = unmap;
  if (c.op == kMemInfo) answer_query(c);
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
