// A context and a queue on the first device of the first platform. Exits 2 if there is none.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline void open_device(void) {
  cl_platform_id platform;
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) exit(2);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  if (queue == NULL) exit(2);
}

// The same, in a context that also has the platform's second device, which is returned.
static inline cl_device_id open_two_devices(void) {
  cl_platform_id platform;
  cl_device_id both[2];
  cl_uint count = 0;
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, both, &count)) exit(2);
  if (count < 2) exit(2);
  device = both[0];
  context = clCreateContext(NULL, 2, both, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
  if (queue == NULL) exit(2);
  return both[1];
}

static inline double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec / 1e9;
}

static inline cl_mem new_buffer(cl_mem_flags flags, size_t size) {
  return clCreateBuffer(context, flags, size, NULL, NULL);
}

static inline cl_mem new_sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size, cl_int* error) {
  const cl_buffer_region region = {origin, size};
  return clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, error);
}
