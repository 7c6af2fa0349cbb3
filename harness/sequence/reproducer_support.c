#define _DEFAULT_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, GUARD = 64, GUARD_BYTE = 0xa5 };

cl_platform_id platform;
cl_device_id devices[2];
cl_context context;
cl_int error;

void check(cl_int status, int line) {
  if (status == CL_SUCCESS) return;
  printf("FAIL line %d: OpenCL error %d\n", line, status);
  exit(1);
}
#define CHECK(status) check((status), __LINE__)

void check_allocated(const void* pointer, int line) {
  if (pointer) return;
  printf("FAIL line %d: the allocation returned null\n", line);
  exit(1);
}
#define CHECK_ALLOCATED(pointer) check_allocated((pointer), __LINE__)

#define EXTENSION(name) ((name##_fn)(size_t)clGetExtensionFunctionAddressForPlatform(platform, #name))

/* Makes a context of one device, or of two on one platform, each found by part of its name. */
void open_devices(const char* platform_name, const char* names[], cl_uint count) {
  cl_platform_id platforms[64];
  cl_uint platform_count = 0;
  clGetPlatformIDs(64, platforms, &platform_count);
  for (cl_uint p = 0; p < platform_count && p < 64; p++) {
    char name[1024] = "";
    cl_device_id all[64];
    cl_uint total = 0, found = 0;
    clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    if (strstr(name, platform_name)) clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 64, all, &total);
    for (cl_uint wanted = 0; wanted < count; wanted++) {
      for (cl_uint d = 0; d < total && d < 64 && found == wanted; d++) {
        clGetDeviceInfo(all[d], CL_DEVICE_NAME, sizeof name - 1, name, NULL);
        if (strstr(name, names[wanted]) && (found == 0 || all[d] != devices[0])) devices[found++] = all[d];
      }
    }
    if (found < count) continue;
    platform = platforms[p];
    context = clCreateContext(NULL, count, devices, NULL, NULL, &error);
    CHECK(error);
    return;
  }
  printf("no device matches \"%s\"%s; give part of a name as an argument\n", names[0],
         count > 1 ? " and its peer" : "");
  exit(2);
}

/* Host memory that starts `misalignment` bytes into a page, between guard bytes. Given a queue, it is pinned. */
unsigned char* host_memory(size_t size, size_t misalignment, cl_command_queue pin_with) {
  const size_t total = (2 * PAGE + misalignment + size + GUARD - 1) / PAGE * PAGE;
  unsigned char* pages;
  if (pin_with) {
    cl_mem staging = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, total, NULL, &error);
    CHECK(error);
    pages = clEnqueueMapBuffer(pin_with, staging, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, total, 0, NULL, NULL, &error);
    CHECK(error);
  } else {
    pages = mmap(NULL, total, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
      perror("mmap");
      exit(2);
    }
  }
  unsigned char* start = pages + PAGE + misalignment;
  memset(start - GUARD, GUARD_BYTE, GUARD);
  memset(start + size, GUARD_BYTE, GUARD);
  return start;
}

void make_read_only(unsigned char* start, size_t size, size_t misalignment) {
  mprotect(start - misalignment - PAGE, PAGE + misalignment + size + GUARD, PROT_READ);
}

/* Test data: byte i is that of pattern `seed` at `start + i`, plus `added`. With a period, that index wraps around. */
struct data {
  unsigned seed, start, period, added;
};

unsigned char byte_of(struct data data, size_t i) {
  const unsigned index = (unsigned)(data.period ? (data.start + i) % data.period : data.start + i);
  const unsigned counter = index / 4 * 0x9e3779b1u + (data.seed / 128 + 1) * 0x85ebca6bu;
  const unsigned word = ((counter ^ (counter >> 15)) | 0x01010101u) ^ (data.seed % 128 * 0x02020202u);
  return (unsigned char)((word >> (index % 4 * 8)) + data.added);
}

unsigned char* store(unsigned char* bytes, size_t size, unsigned seed) {
  for (size_t i = 0; i < size; i++) bytes[i] = byte_of((struct data){.seed = seed}, i);
  return bytes;
}

/* The colour of a pixel that holds the first four bytes of a pattern. */
cl_uint* color(cl_uint* channels, unsigned seed) {
  for (size_t i = 0; i < 4; i++) channels[i] = byte_of((struct data){.seed = seed}, i);
  return channels;
}

/* From the end, which a call that returned early has not written yet. */
void expect(const char* name, const unsigned char* bytes, size_t offset, size_t size, struct data data) {
  size_t wrong = 0, first = 0;
  unsigned char actual = 0;
  for (size_t i = size; i-- > 0;) {
    const unsigned char byte = bytes[offset + i];
    if (byte != byte_of(data, i)) wrong++, first = i, actual = byte;
  }
  if (wrong == 0) return;
  printf("FAIL %s[%zu]: expected 0x%02x, actual 0x%02x (%zu of %zu bytes differ)\n", name, offset + first,
         byte_of(data, first), actual, wrong, size);
  exit(1);
}
#define EXPECT(bytes, offset, size, ...) expect(#bytes, (bytes), (offset), (size), (struct data){__VA_ARGS__})

void expect_guards(const char* name, const unsigned char* bytes, long size) {
  for (long i = -GUARD; i < size + GUARD; i = i == -1 ? size : i + 1) {
    if (bytes[i] == GUARD_BYTE) continue;
    printf("FAIL %s[%ld], outside its %ld bytes: expected 0x%02x, actual 0x%02x\n", name, i, size, GUARD_BYTE,
           bytes[i]);
    exit(1);
  }
}

void expect_not_complete(const char* name, cl_event event) {
  cl_int status;
  CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  if (status != CL_COMPLETE) return;
  printf("FAIL %s completed before a user event that it depends on\n", name);
  exit(1);
}

cl_kernel build_kernel(const char* source, const char* name) {
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
  CHECK(error);
  CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  cl_kernel kernel = clCreateKernel(program, name, &error);
  CHECK(error);
  return kernel;
}
#define ARGUMENT(kernel, index, type, value) CHECK(clSetKernelArg((kernel), (index), sizeof(type), &(type){(value)}))
