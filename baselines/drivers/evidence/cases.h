// For a program that shows one of several bugs. Its argument names the case, whose result is the exit status.
#pragma once

#include <malloc.h>
#include <string.h>
#include <unistd.h>

#include "first_device.h"

struct named_case {
  const char* name;
  int (*has_bug)(void);
};

static inline int run_case(int argc, char** argv, const struct named_case* cases) {
  alarm(60);
  open_device();
  for (; argc == 2 && cases->name != NULL; ++cases) {
    if (strcmp(cases->name, argv[1]) == 0) return cases->has_bug() != 0;
  }
  puts("give the name of a case");
  return 2;
}

static const size_t zero[3] = {0, 0, 0};

// An image of four bytes a pixel. Null if the device cannot make it.
static inline cl_mem new_image(cl_image_desc shape, cl_mem_flags flags, void* host) {
  return clCreateImage(context, flags, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &shape, host, NULL);
}

static inline cl_mem image_over(cl_mem buffer, size_t width) {
  return new_image((cl_image_desc){CL_MEM_OBJECT_IMAGE1D_BUFFER, width, .buffer = buffer}, 0, NULL);
}

static inline cl_kernel new_kernel(const char* source) {
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "", NULL, NULL) != CL_SUCCESS) exit(2);
  return clCreateKernel(program, "k", NULL);
}

static inline cl_int launch_one(cl_kernel kernel) {
  return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){1}, NULL, 0, NULL, NULL);
}

static inline int has_extension(const char* name) {
  char all[16384] = " ", word[128];
  clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof all - 2, all + 1, NULL);
  snprintf(word, sizeof word, " %s ", name);
  return strstr(strcat(all, " "), word) != NULL;
}

// As CL_MAKE_VERSION gives it; 0 if the device does not.
static inline cl_uint version_of(const char* name) {
  cl_name_version all[256] = {{0}};
  clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof all, all, NULL);
  for (int index = 0; index < 256; ++index) {
    if (strcmp(all[index].name, name) == 0) return all[index].version;
  }
  return 0;
}

static inline void* extension(const char* name) {
  cl_platform_id platform;
  clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
  return clGetExtensionFunctionAddressForPlatform(platform, name);
}

// Calls a function of an extension, with the given types of result and parameters.
#define CALL(result, name, ...) ((result(*)(__VA_ARGS__))extension(#name))

static inline void note_destruction(cl_mem object, void* flag) {
  (void)object;
  *(volatile int*)flag = 1;
}

// A flag that is set when the object is destroyed.
static inline volatile int* watch(cl_mem object) {
  int* flag = calloc(1, sizeof *flag);
  clSetMemObjectDestructorCallback(object, note_destruction, flag);
  return flag;
}

static inline int stays_unset(volatile int* flag) {
  for (int tries = 0; tries < 500 && !*flag; ++tries) clFinish(queue), usleep(1000);
  return !*flag;
}

// Whether each round adds 16 bytes or more to the heap, long after the first.
static inline int heap_keeps_growing(void (*round)(void)) {
  enum { ROUNDS = 2000 };
  for (int done = 0; done < ROUNDS; ++done) round();
  const size_t before = mallinfo2().uordblks + mallinfo2().hblkhd;
  for (int done = 0; done < ROUNDS; ++done) round();
  return mallinfo2().uordblks + mallinfo2().hblkhd >= before + 16 * ROUNDS;
}
