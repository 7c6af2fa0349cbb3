#include "device/timing.hpp"

#include "os/stopwatch.hpp"

namespace clgate::device {
namespace {

std::optional<double> span_of(const cl::Event& event, cl_profiling_info from, cl_profiling_info to) {
  cl_ulong first = 0;
  cl_ulong last = 0;
  if (clGetEventProfilingInfo(event(), from, sizeof first, &first, nullptr) != CL_SUCCESS ||
      clGetEventProfilingInfo(event(), to, sizeof last, &last, nullptr) != CL_SUCCESS || last < first) {
    return std::nullopt;
  }
  return static_cast<double>(last - first) * 1e-9;
}

}  // namespace

Timing time_command(const std::function<void(cl::Event*)>& enqueue) {
  cl::Event event;
  const os::Stopwatch stopwatch;
  enqueue(&event);
  const double call = stopwatch.seconds();
  event.wait();
  const double wall = stopwatch.seconds();
  return {wall, span_of(event, CL_PROFILING_COMMAND_START, CL_PROFILING_COMMAND_END),
          span_of(event, CL_PROFILING_COMMAND_SUBMIT, CL_PROFILING_COMMAND_START), call};
}

}  // namespace clgate::device
