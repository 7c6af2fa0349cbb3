// What makes the core of a layer the fault layer.
#include "faults/layer/mode.hpp"
#include "faults/layer/timeline.hpp"
#include "layer/describe.hpp"

namespace clgate::layer {

void set_up(cl_icd_dispatch& table) {
  faults::select_modes();
  intercept_other_calls(table);
  intercept_objects(table);
  intercept_queries(table);
  intercept_enqueues(table);
  intercept_pointers(table);
  table.clGetEventProfilingInfo = [](auto event, auto param, auto... out) {
    return query(about_event(kStamp, "clGetEventProfilingInfo", event, param), faults::timeline::stamp, event, out...);
  };
}

cl_int run(Intercepted& c) {
  for (faults::Mode& mode : faults::selected_modes()) mode.consider(c);
  const auto began = Clock::now();
  if (pass_on(c) == CL_SUCCESS) faults::timeline::follow(c, began);
  return c.status;
}

}  // namespace clgate::layer
