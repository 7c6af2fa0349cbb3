// Calls that a layer knows only by name and by the object that they act on.
#include <tuple>
#include <type_traits>

#include "layer/objects.hpp"

namespace clgate::layer {
namespace {

template <typename T>
void note(Intercepted& c, [[maybe_unused]] T argument) {
  if constexpr (std::is_same_v<T, cl_platform_id>) c.platform = argument;
  if constexpr (std::is_same_v<T, cl_device_id>) c.device = argument;
  if constexpr (std::is_same_v<T, const cl_device_id*>) c.device = argument == nullptr ? nullptr : *argument;
  if constexpr (std::is_same_v<T, cl_context>) c.context = argument;
  if constexpr (std::is_same_v<T, cl_command_queue>) c.queue = argument;
  if constexpr (std::is_same_v<T, cl_kernel>) c.kernel = argument;
  if constexpr (std::is_same_v<T, cl_event>) c.event = argument;
}

// Where a function that returns an object reports its status.
template <typename... Args>
cl_int* status_argument(Args... arguments) {
  [[maybe_unused]] const auto last = std::get<sizeof...(Args) - 1>(std::tuple(arguments...));
  if constexpr (std::is_same_v<decltype(last), cl_int* const>) return last;
  return nullptr;
}

template <auto Slot, typename Result, typename... Args>
void intercept(Result (*&entry)(Args...), const char* function_name) {
  static const char* const name = function_name;
  entry = [](Args... arguments) -> Result {
    Intercepted c{.name = name};
    (note(c, arguments), ...);
    if constexpr (std::is_pointer_v<Result>) {
      Result result = nullptr;
      cl_int* const error = status_argument(arguments...);
      c.call = [&](Intercepted&) {
        result = (driver->*Slot)(arguments...);
        // A new kernel may have the handle of one that is gone.
        if constexpr (std::is_same_v<Result, cl_kernel>) forget_arguments(result);
        return error == nullptr ? CL_SUCCESS : *error;
      };
      return result_of(run(c), result, error);
    } else {
      c.call = [&](Intercepted&) { return (driver->*Slot)(arguments...); };
      return run(c);
    }
  };
}

}  // namespace

void intercept_other_calls(cl_icd_dispatch& table) {
#define INTERCEPT(function) intercept<&cl_icd_dispatch::function>(table.function, #function)
  INTERCEPT(clGetPlatformIDs);
  INTERCEPT(clGetDeviceIDs);
  INTERCEPT(clCreateContext);
  INTERCEPT(clCreateContextFromType);
  INTERCEPT(clReleaseContext);
  INTERCEPT(clCreateCommandQueue);
  INTERCEPT(clCreateCommandQueueWithProperties);
  INTERCEPT(clReleaseCommandQueue);
  INTERCEPT(clCreateProgramWithSource);
  INTERCEPT(clCreateProgramWithBinary);
  INTERCEPT(clCreateProgramWithIL);
  INTERCEPT(clBuildProgram);
  INTERCEPT(clCreateKernel);
  INTERCEPT(clCloneKernel);
  INTERCEPT(clReleaseKernel);
  INTERCEPT(clGetSupportedImageFormats);
  INTERCEPT(clFlush);
  INTERCEPT(clCreateUserEvent);

  INTERCEPT(clSetKernelExecInfo);
  INTERCEPT(clEnqueueBarrier);
  INTERCEPT(clEnqueueTask);
  INTERCEPT(clCreateSamplerWithProperties);
  INTERCEPT(clGetKernelSubGroupInfo);
  INTERCEPT(clGetDeviceAndHostTimer);
  INTERCEPT(clGetHostTimer);
  INTERCEPT(clSetContextDestructorCallback);
#undef INTERCEPT
}

}  // namespace clgate::layer
