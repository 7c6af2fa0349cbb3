// Makes commands appear to take longer. The driver runs them at full speed; a call that waits for one then also waits
// for its apparent end, and event stamps follow the apparent times. No thread is involved, which keeps it precise.
#pragma once

#include "layer/intercepted.hpp"

namespace clgate::faults::timeline {

using namespace layer;

void enable();

// Takes note of a call that began at `began` and succeeded, and waits if the call is one that waits.
void follow(const Intercepted& c, Clock::time_point began);

// clGetEventProfilingInfo, in apparent time.
cl_int stamp(cl_event event, cl_profiling_info param, size_t size, void* value, size_t* size_out);

// Sleeps, then spins for the last stretch.
void wait_until(Clock::time_point deadline);

}  // namespace clgate::faults::timeline
