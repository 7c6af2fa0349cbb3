// What the audited programs share. Each is run as `PROGRAM SCENARIO [mended]`. A comment that starts with "blamed"
// marks the line that a finding must name for that scenario.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { kSide = 32, kCount = kSide * kSide, kBytes = kCount * sizeof(int) };

static bool mended;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static _Thread_local cl_int status;

static const size_t kOrigin[3] = {0, 0, 0};
static const size_t kRegion[3] = {kSide, kSide, 1};

#define NO_EVENTS 0, NULL, NULL

static inline void check(cl_int result) {
  if (result == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL error %d\n", result);
  exit(3);
}

// For a call that has reported through `status`.
static inline void* checked(void* result) {
  check(status);
  return result;
}

static inline cl_command_queue new_queue(cl_command_queue_properties properties) {
  return checked(clCreateCommandQueue(context, device, properties, &status));
}

static inline cl_mem new_buffer(cl_mem_flags flags, void* host) {
  return checked(clCreateBuffer(context, flags, kBytes, host, &status));
}

static inline cl_mem new_image(cl_mem_flags flags, void* host) {
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = kSide, .image_height = kSide};
  return checked(clCreateImage(context, flags, &format, &shape, host, &status));
}

static inline int* count_from(int first, int* data) {
  for (int index = 0; index < kCount; ++index) data[index] = first + index;
  return data;
}

static inline int* numbers(int first) { return count_from(first, aligned_alloc(4096, kBytes)); }
static inline cl_mem buffer_of(int first) { return new_buffer(CL_MEM_COPY_HOST_PTR, numbers(first)); }

static inline int* map(cl_mem buffer, cl_map_flags flags) {
  return checked(clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, kBytes, NO_EVENTS, &status));
}

static inline void unmap(cl_mem object, void* pointer) {
  check(clEnqueueUnmapMemObject(queue, object, pointer, NO_EVENTS));
}

// The kernel that sets each element of `to` to twice that of `from`.
static inline cl_kernel doubling(cl_mem from, cl_mem to) {
  static cl_kernel kernel;
  if (kernel == NULL) {
    const char* source =
        "kernel void twice(global int* from, global int* to) { to[get_global_id(0)] = 2 * from[get_global_id(0)]; }";
    cl_program program = checked(clCreateProgramWithSource(context, 1, &source, NULL, &status));
    check(clBuildProgram(program, 1, &device, "", NULL, NULL));
    kernel = checked(clCreateKernel(program, "twice", &status));
  }
  check(clSetKernelArg(kernel, 0, sizeof from, &from));
  check(clSetKernelArg(kernel, 1, sizeof to, &to));
  return kernel;
}

// A macro, so that the call is on the line that uses it.
#define DOUBLE(from, to) clEnqueueNDRangeKernel(queue, doubling(from, to), 1, NULL, &(size_t){kCount}, NULL, NO_EVENTS)

// What careless programs do in place of a wait. It is long enough for a small command on a busy host.
static inline void pause_for(cl_command_queue flushed) {
  check(clFlush(flushed));
  usleep(70000);
}

static inline void print(const int* data) {
  unsigned sum = 0;
  for (int index = 0; index < kCount; ++index) sum = sum * 31 + (unsigned)data[index];
  printf("first %d, checksum %u\n", data[0], sum);
}

static inline void print_buffer(cl_mem buffer) {
  int data[kCount];
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, kBytes, data, NO_EVENTS));
  print(data);
}

static inline void print_image(cl_mem image) {
  int data[kCount];
  check(clEnqueueReadImage(queue, image, CL_TRUE, kOrigin, kRegion, 0, 0, data, NO_EVENTS));
  print(data);
}

static inline void start(int count, char** words) {
  if (count < 2) exit(2);
  mended = count > 2 && strcmp(words[2], "mended") == 0;
  cl_platform_id platform;
  check(clGetPlatformIDs(1, &platform, NULL));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
  context = checked(clCreateContext(NULL, 1, &device, NULL, NULL, &status));
  queue = new_queue(0);
}

#define SCENARIO(function) \
  if (strcmp(words[1], #function) == 0) return function(), 0
