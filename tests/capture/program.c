/* Usage: captured-program JOB [COUNT]. A sound program, whose jobs are like those of real ones. */

#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TRY(call)                                              \
  do {                                                         \
    cl_int error = CL_SUCCESS;                                 \
    call;                                                      \
    if (error != CL_SUCCESS) {                                 \
      fprintf(stderr, "line %d: error %d\n", __LINE__, error); \
      exit(9);                                                 \
    }                                                          \
  } while (0)
#define DO(call) TRY(error = (call))
#define NO_EVENTS 0, NULL, NULL

enum { kLargest = 8 << 20 };
static const size_t kOrigin[3] = {0, 0, 0};
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static unsigned char* host;
static long count = 1;

static cl_mem buffer_of(cl_mem_flags flags, size_t size) {
  cl_mem buffer = NULL;
  TRY(buffer = clCreateBuffer(context, flags, size, (flags & CL_MEM_USE_HOST_PTR) ? host : NULL, &error));
  return buffer;
}

/* Each frame has new buffers, and a kernel between its upload and its readback. */
static void frames(size_t size) {
  const char* source = "kernel void secret_name(global uchar* a, global uchar* b) { b[0] = a[0] + 1; }";
  cl_program program = NULL;
  cl_kernel kernel = NULL;
  TRY(program = clCreateProgramWithSource(context, 1, &source, NULL, &error));
  DO(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  TRY(kernel = clCreateKernel(program, "secret_name", &error));
  const size_t one = 1;
  for (long frame = 0; frame < count; ++frame) {
    cl_mem in = buffer_of(CL_MEM_READ_ONLY, size);
    cl_mem out = buffer_of(CL_MEM_WRITE_ONLY, size);
    DO(clEnqueueWriteBuffer(queue, in, CL_FALSE, 0, size, host, NO_EVENTS));
    DO(clSetKernelArg(kernel, 0, sizeof(cl_mem), &in));
    DO(clSetKernelArg(kernel, 1, sizeof(cl_mem), &out));
    DO(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, NO_EVENTS));
    DO(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, size, host, NO_EVENTS));
    DO(clReleaseMemObject(in));
    DO(clReleaseMemObject(out));
  }
  printf("%d\n", host[0]);
}

static void transfers(size_t size) {
  cl_mem buffer = buffer_of(0, size);
  for (long frame = 0; frame < count; ++frame) {
    DO(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, size, host, NO_EVENTS));
    DO(clEnqueueReadBuffer(queue, buffer, frame % 64 == 0, 0, size, host, NO_EVENTS));
  }
  DO(clFinish(queue));
}

/* Planes of 1080 padded rows, with each size of pixel. */
static void images(void) {
  const cl_image_format formats[] = {{CL_R, CL_UNORM_INT8},
                                     {CL_R, CL_UNORM_INT16},
                                     {CL_BGRA, CL_UNORM_INT8},
                                     {CL_RGBA, CL_HALF_FLOAT},
                                     {CL_RGBA, CL_FLOAT}};
  const size_t region[3] = {35, 1080, 1};
  const float colour[4] = {0};
  for (size_t index = 0; index < sizeof formats / sizeof *formats; ++index) {
    const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 35, .image_height = 1080};
    cl_mem image = NULL;
    TRY(image = clCreateImage(context, 0, &formats[index], &shape, NULL, &error));
    DO(clEnqueueWriteImage(queue, image, CL_FALSE, kOrigin, region, 0, 0, host, NO_EVENTS));
    DO(clEnqueueReadImage(queue, image, CL_TRUE, kOrigin, region, 1024, 0, host, NO_EVENTS));
    DO(clEnqueueFillImage(queue, image, colour, kOrigin, region, NO_EVENTS));
    DO(clReleaseMemObject(image));
  }
}

static void planes(void) {
  cl_mem buffer = buffer_of(0, 9000);
  DO(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 8000, host, NO_EVENTS));
  DO(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 8000, 1000, host, NO_EVENTS));
}

static void maps(void) {
  cl_mem buffer = buffer_of(CL_MEM_ALLOC_HOST_PTR, 4096);
  for (long frame = 0; frame < count; ++frame) {
    void* mapped = NULL;
    TRY(mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 4096, NO_EVENTS, &error));
    DO(clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));
  }
  DO(clFinish(queue));
}

static void variety(void) {
  cl_mem pinned = buffer_of(CL_MEM_ALLOC_HOST_PTR, 8192);
  cl_mem on_host = buffer_of(CL_MEM_USE_HOST_PTR, 8192);
  const cl_buffer_region half = {4096, 4096};
  const size_t place[3] = {3, 2, 0};
  const size_t box[3] = {7, 5, 1};
  cl_mem part = NULL;
  void* staging = NULL;
  TRY(part = clCreateSubBuffer(on_host, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, &error));
  DO(clRetainMemObject(part));
  DO(clReleaseMemObject(part));
  TRY(staging = clEnqueueMapBuffer(queue, pinned, CL_TRUE, CL_MAP_WRITE, 0, 8192, NO_EVENTS, &error));
  DO(clEnqueueWriteBuffer(queue, part, CL_TRUE, 8, 100, staging, NO_EVENTS));
  DO(clEnqueueReadBufferRect(queue, part, CL_TRUE, place, kOrigin, box, 64, 0, 0, 0, staging, NO_EVENTS));
  DO(clEnqueueUnmapMemObject(queue, pinned, staging, NO_EVENTS));
  DO(clEnqueueFillBuffer(queue, pinned, box, 16, 32, 64, NO_EVENTS));
  DO(clEnqueueCopyBuffer(queue, pinned, part, 1, 2, 300, NO_EVENTS));
  DO(clEnqueueMigrateMemObjects(queue, 1, &pinned, CL_MIGRATE_MEM_OBJECT_HOST, NO_EVENTS));
  char* shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 512, 0);
  DO(clEnqueueSVMMemcpy(queue, CL_TRUE, shared + 16, host + 8192, 200, NO_EVENTS));
  DO(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared + 32, 40, NO_EVENTS));
  DO(clEnqueueSVMUnmap(queue, shared + 32, NO_EVENTS));
  DO(clFinish(queue));
  clSVMFree(context, shared);
  /* A sequence cannot copy a rectangle within one buffer. */
  const size_t far[3] = {0, 20, 0};
  DO(clEnqueueCopyBufferRect(queue, pinned, pinned, kOrigin, far, box, 64, 0, 64, 0, NO_EVENTS));
  DO(clFinish(queue));
}

static void* one_thread(void* size) {
  cl_command_queue own = NULL;
  char bytes[1024] = {0};
  TRY(own = clCreateCommandQueue(context, device, 0, &error));
  cl_mem buffer = buffer_of(0, sizeof bytes);
  for (long frame = 0; frame < count; ++frame) {
    DO(clEnqueueWriteBuffer(own, buffer, CL_TRUE, 0, *(size_t*)size, bytes, NO_EVENTS));
    DO(clEnqueueReadBuffer(own, buffer, CL_TRUE, 0, *(size_t*)size, bytes, NO_EVENTS));
  }
  return NULL;
}

static void threads(void) {
  size_t sizes[] = {101, 102, 103, 104};
  pthread_t started[4];
  for (int index = 0; index < 4; ++index) pthread_create(&started[index], NULL, one_thread, &sizes[index]);
  for (int index = 0; index < 4; ++index) pthread_join(started[index], NULL);
}

int main(int argc, char** argv) {
  cl_platform_id platform = NULL;
  if (argc > 2) count = strtol(argv[2], NULL, 10);
  host = memset(aligned_alloc(4096, kLargest), 7, kLargest);
  DO(clGetPlatformIDs(1, &platform, NULL));
  DO(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  TRY(context = clCreateContext(NULL, 1, &device, NULL, NULL, &error));
  TRY(queue = clCreateCommandQueue(context, device, 0, &error));
  const char* job = argc > 1 ? argv[1] : "";
  if (strcmp(job, "frames") == 0) frames(100000);
  if (strcmp(job, "large") == 0) transfers(kLargest / 2);
  if (strcmp(job, "tiny") == 0) transfers(64);
  if (strcmp(job, "images") == 0) images();
  if (strcmp(job, "planes") == 0) planes();
  if (strcmp(job, "maps") == 0) maps();
  if (strcmp(job, "variety") == 0) variety();
  if (strcmp(job, "threads") == 0) threads();
  if (strcmp(job, "killed") == 0) {
    transfers(321);
    raise(SIGKILL);
  }
  if (strcmp(job, "waits") == 0) {
    transfers(321);
    fputs("waiting\n", stderr);
    pause();
  }
  return 0;
}
