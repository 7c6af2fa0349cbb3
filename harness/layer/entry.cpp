// The layer's exported functions, and the path that every intercepted call takes.
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstring>

#include "layer/objects.hpp"

namespace clgate::layer {

cl_int pass_on(Intercepted& c) {
  c.status = c.call(c);
  for (const auto& step : c.afterwards) step(c);
  if (c.status == CL_SUCCESS) remember(c);
  return c.status;
}

cl_int enqueue(Intercepted& c, cl_uint wait_count, const cl_event* waits, cl_event* event) {
  if ((wait_count == 0) != (waits == nullptr)) return CL_INVALID_EVENT_WAIT_LIST;
  c.waits.assign(waits, waits + wait_count);
  c.callers_waits = waits;
  c.wants_event = event != nullptr;
  run(c);
  if (c.event == nullptr) return c.status;
  if (c.wants_event) {
    *event = c.event;
  } else {
    driver->clReleaseEvent(c.event);
  }
  return c.status;
}

}  // namespace clgate::layer

extern "C" {

[[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info name, size_t size, void* value, size_t* size_out) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value != nullptr && size < sizeof version)) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &version, sizeof version);
  if (size_out != nullptr) *size_out = sizeof version;
  return CL_SUCCESS;
}

[[gnu::visibility("default")]] cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* entries_out,
                                                  const cl_icd_dispatch** table_out) {
  using namespace clgate::layer;
  static cl_icd_dispatch table{};
  if (target == nullptr || entries_out == nullptr || table_out == nullptr) return CL_INVALID_VALUE;
  driver = target;
  set_up(table);
  *entries_out = std::min<cl_uint>(entries, sizeof table / sizeof(void*));
  *table_out = &table;
  return CL_SUCCESS;
}

// Newer Khronos loaders call only this one.
[[gnu::visibility("default")]] cl_int clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* target,
                                                                cl_uint* entries_out, const cl_icd_dispatch** table_out,
                                                                const cl_properties* /*properties*/) {
  return clInitLayer(entries, target, entries_out, table_out);
}
}
