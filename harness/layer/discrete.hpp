// Separate host and device copies of a buffer, as on a discrete GPU: a map is a read, and an unmap is a write.
#pragma once

#include "layer/intercepted.hpp"

namespace clgate::layer {

// For a create with CL_MEM_USE_HOST_PTR: the driver gets a copy of the application's memory, never the memory itself.
cl_mem_flags swap_use_and_copy(cl_mem_flags flags);

// The error that a driver must give for this map, since it will not see it.
cl_int validate_map(const Intercepted& c);

// Each stands in for the driver's call, with `c.host` as the mapped memory.
cl_int map_by_reading(Intercepted& c);
cl_int unmap_by_writing(Intercepted& c);

// Keeps the swap and the maps from showing in clGetMemObjectInfo.
void answer_as_discrete(Intercepted& c);

}  // namespace clgate::layer
