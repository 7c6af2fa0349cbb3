#include "layer/objects.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "layer/table.hpp"

namespace clgate::layer {
namespace {

struct Objects {
  std::mutex mutex;
  Table<cl_mem, Memory> memory;
  Table<cl_kernel, std::pmr::map<cl_uint, cl_mem>> arguments;
  Table<cl_event, EventOrigin> events;
  std::map<void*, size_t> allocations;
  std::vector<Mapping> mappings;  // newest first
};

Objects& objects() { return immortal<Objects>(); }

auto find_mapping(cl_mem handle, const void* pointer) {
  return std::ranges::find_if(objects().mappings,
                              [&](const Mapping& m) { return m.buffer.handle == handle && m.pointer == pointer; });
}

bool writes(const Intercepted& c, const Memory& memory) {
  if (c.op == kKernel) return (memory.flags & CL_MEM_READ_ONLY) == 0;
  if (c.op == kUnmap) return (c.flags & kWritingMap) != 0;
  return (c.op & (kWrite | kWriteRect | kCopy | kCopyRect | kFill | kImageToBuffer)) != 0 &&
         memory.handle == c.buffer.handle;
}

void remember_use(const Intercepted& c, const Memory& used, cl_device_id device) {
  for (cl_mem handle : {used.handle, used.root}) {
    Memory& memory = objects().memory[handle];
    memory.used = true;
    if (!writes(c, used)) continue;
    if (memory.first_writer == 0) memory.first_writer = c.op;
    memory.last_writer = c.op;
    memory.written_on = device;
  }
}

}  // namespace

void remember(const Intercepted& c) {
  if ((c.op & kEnqueues) == 0) return;
  cl_device_id device = device_of(c);
  const std::lock_guard lock(objects().mutex);
  if (c.event != nullptr) objects().events[c.event] = {c.op, c.type, c.size};
  for (const Memory& used : memory_in(c)) remember_use(c, used, device);
  auto& mappings = objects().mappings;
  if (c.op == kMap)
    mappings.insert(mappings.begin(), {c.buffer, static_cast<char*>(c.host), c.offset, c.size, c.flags});
  if (c.op != kUnmap) return;
  if (const auto found = find_mapping(c.buffer.handle, c.host); found != mappings.end()) mappings.erase(found);
}

void remember_memory(const Memory& memory) {
  const std::lock_guard lock(objects().mutex);
  objects().memory[memory.handle] = memory;
  std::erase_if(objects().mappings,
                [&](const Mapping& m) { return m.buffer.handle == memory.handle || m.buffer.root == memory.handle; });
}

void count_reference(cl_mem handle, int change) {
  const std::lock_guard lock(objects().mutex);
  if (const auto found = objects().memory.find(handle); found != objects().memory.end())
    found->second.references += change;
}

void forget_arguments(cl_kernel kernel) {
  const std::lock_guard lock(objects().mutex);
  for (auto& [index, handle] : objects().arguments[kernel]) handle = nullptr;
}

void remember_argument(cl_kernel kernel, cl_uint index, cl_mem candidate) {
  const std::lock_guard lock(objects().mutex);
  objects().arguments[kernel][index] = objects().memory.contains(candidate) ? candidate : nullptr;
}

Memory memory_of(cl_mem handle) {
  const std::lock_guard lock(objects().mutex);
  const auto found = objects().memory.find(handle);
  Memory memory = found == objects().memory.end() ? Memory{} : found->second;
  memory.handle = handle;
  if (memory.root == nullptr) memory.root = handle;
  return memory;
}

Memory known_memory(cl_mem candidate) {
  std::unique_lock lock(objects().mutex);
  const bool is_known = objects().memory.contains(candidate);
  lock.unlock();
  return is_known ? memory_of(candidate) : Memory{};
}

void remember_allocation(void* start, size_t size) {
  const std::lock_guard lock(objects().mutex);
  objects().allocations[start] = size;
}

void forget_allocation(void* start) {
  const std::lock_guard lock(objects().mutex);
  objects().allocations.erase(start);
}

void* allocation_of(const void* pointer) {
  const std::lock_guard lock(objects().mutex);
  const auto after = objects().allocations.upper_bound(const_cast<void*>(pointer));
  if (after == objects().allocations.begin()) return nullptr;
  const auto [start, size] = *std::prev(after);
  return reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(start) < size ? start : nullptr;
}

size_t live_allocations() {
  const std::lock_guard lock(objects().mutex);
  return objects().allocations.size();
}

std::vector<Memory> arguments_of(cl_kernel kernel) {
  const auto count = ask<cl_uint>(driver->clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  std::unique_lock lock(objects().mutex);
  const auto arguments = objects().arguments[kernel];
  lock.unlock();
  std::vector<Memory> found;
  for (const auto& [index, handle] : arguments) {
    if (index < count && handle != nullptr) found.push_back(memory_of(handle));
  }
  return found;
}

EventOrigin origin_of(cl_event event) {
  const std::lock_guard lock(objects().mutex);
  return objects().events[event];
}

std::vector<Mapping> live_mappings() {
  const std::lock_guard lock(objects().mutex);
  return objects().mappings;
}

std::optional<Mapping> mapping_of(cl_mem handle, const void* pointer) {
  const std::lock_guard lock(objects().mutex);
  const auto found = find_mapping(handle, pointer);
  return found == objects().mappings.end() ? std::nullopt : std::optional(*found);
}

std::vector<Memory> memory_in(const Intercepted& c) {
  if (!c.others.empty()) return c.others;
  std::vector<Memory> all{c.buffer, c.source};
  std::erase_if(all, [](const Memory& memory) { return memory.handle == nullptr; });
  return all;
}

cl_context context_of(const Intercepted& c) {
  if (c.context != nullptr) return c.context;
  if (c.queue != nullptr) return ask<cl_context>(driver->clGetCommandQueueInfo, c.queue, CL_QUEUE_CONTEXT);
  return ask<cl_context>(driver->clGetMemObjectInfo, c.buffer.root, CL_MEM_CONTEXT);
}

cl_device_id device_of(const Intercepted& c) {
  if (c.device != nullptr) return c.device;
  if (c.queue != nullptr) return ask<cl_device_id>(driver->clGetCommandQueueInfo, c.queue, CL_QUEUE_DEVICE);
  return ask<std::array<cl_device_id, 64>>(driver->clGetContextInfo, context_of(c), CL_CONTEXT_DEVICES)[0];
}

bool is_in_order(cl_command_queue queue) {
  return (ask<cl_bitfield>(driver->clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES) &
          CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

std::string device_name(const Intercepted& c) {
  return ask<std::array<char, 1024>>(driver->clGetDeviceInfo, device_of(c), CL_DEVICE_NAME).data();
}

std::string platform_name(const Intercepted& c) {
  cl_platform_id platform = c.platform;
  if (platform == nullptr) platform = ask<cl_platform_id>(driver->clGetDeviceInfo, device_of(c), CL_DEVICE_PLATFORM);
  return ask<std::array<char, 1024>>(driver->clGetPlatformInfo, platform, CL_PLATFORM_NAME).data();
}

}  // namespace clgate::layer
