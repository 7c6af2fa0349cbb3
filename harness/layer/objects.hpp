// What the layer remembers of the application's objects. An entry lasts until the driver reuses its handle.
#pragma once

#include <optional>

#include "layer/intercepted.hpp"

namespace clgate::layer {

constexpr cl_map_flags kWritingMap = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;
constexpr cl_mem_flags kHostAccess = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kPlacement = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

struct Mapping {
  Memory buffer;
  char* pointer = nullptr;
  size_t offset = 0;
  size_t size = 0;
  cl_map_flags flags = 0;
};

struct EventOrigin {
  Ops op = 0;
  cl_command_type type = 0;
  size_t size = 0;
};

// Takes note of a call that succeeded.
void remember(const Intercepted& c);
void remember_memory(const Memory& memory);
void count_reference(cl_mem handle, int change);
void forget_arguments(cl_kernel kernel);
void remember_argument(cl_kernel kernel, cl_uint index, cl_mem candidate);

void remember_allocation(void* start, size_t size);
void forget_allocation(void* start);

Memory memory_of(cl_mem handle);
// The same, or none if it is not the handle of a memory object.
Memory known_memory(cl_mem candidate);
// The start of the SVM that the pointer lies in, or null.
void* allocation_of(const void* pointer);
size_t live_allocations();
std::vector<Memory> arguments_of(cl_kernel kernel);
EventOrigin origin_of(cl_event event);
std::vector<Mapping> live_mappings();
std::optional<Mapping> mapping_of(cl_mem handle, const void* pointer);

// Every memory object that the command names.
std::vector<Memory> memory_in(const Intercepted& c);
cl_device_id device_of(const Intercepted& c);
cl_context context_of(const Intercepted& c);
bool is_in_order(cl_command_queue queue);
std::string device_name(const Intercepted& c);
std::string platform_name(const Intercepted& c);

}  // namespace clgate::layer
