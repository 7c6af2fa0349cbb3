// Exits 1 if the event of a 64 MiB read reports under a hundredth of the time that the read took.
// cc event_times.c -lOpenCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

int main(void) {
  const size_t size = 64 << 20;
  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 2;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
  char* host = calloc(size, 1);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, host, NULL);

  cl_event event;
  const double before = nanoseconds();
  if (clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, host, 0, NULL, &event) || clFinish(queue)) return 2;
  const double wall = nanoseconds() - before;

  cl_ulong start, end;
  if (clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL)) return 2;
  if (clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL)) return 2;
  printf("event: %.0f ns, wall clock: %.0f ns\n", (double)(end - start), wall);
  return (double)(end - start) < wall / 100;
}
