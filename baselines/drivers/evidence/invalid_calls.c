// Exits 1 if an invalid call does not give the specified error. The argument names the call; without one, all are made.
// cc invalid_calls.c -lOpenCL
#include <string.h>

#include "first_device.h"

enum { SIZE = 16384, ORIGIN = 4096 };

static _Alignas(4096) char host[SIZE];
static const size_t zero[3] = {0}, near_end[3] = {SIZE - 16}, row[3] = {17, 1, 1};

static cl_mem plain(void) { return new_buffer(0, SIZE); }

static cl_mem foreign(void) {
  return clCreateBuffer(clCreateContext(NULL, 1, &device, NULL, NULL, NULL), 0, SIZE, NULL, NULL);
}

static cl_int create(cl_mem_flags flags, size_t size, void* pointer) {
  cl_int error;
  clCreateBuffer(context, flags, size, pointer, &error);
  return error;
}

static cl_int create_part(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size) {
  cl_int error;
  new_sub_buffer(parent, flags, origin, size, &error);
  return error;
}

static cl_int map(cl_mem buffer, cl_map_flags flags, size_t size) {
  cl_int error;
  clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, size, 0, NULL, NULL, &error);
  return error;
}

static cl_mem mapped(void) {
  cl_mem buffer = plain();
  if (map(buffer, CL_MAP_WRITE, 64)) exit(2);
  return buffer;
}

static cl_int copy(cl_mem source, size_t from, cl_mem target, size_t to, size_t size) {
  return clEnqueueCopyBuffer(queue, source, target, from, to, size, 0, NULL, NULL);
}

static cl_int copy_rows(size_t x, size_t y, size_t pitch) {
  cl_mem buffer = plain();
  const size_t target[3] = {x, y, 0}, rows[3] = {16, 4, 1};
  return clEnqueueCopyBufferRect(queue, buffer, buffer, zero, target, rows, pitch, 0, pitch, 0, 0, NULL, NULL);
}

static cl_int fill(size_t pattern_size, size_t offset, size_t size) {
  return clEnqueueFillBuffer(queue, plain(), host, pattern_size, offset, size, 0, NULL, NULL);
}

static const char* chosen;
static int made, wrong;

static void judge(const char* name, cl_int specified, cl_int given) {
  clFinish(queue);
  ++made;
  if (given == specified) return;
  printf("%s: %d, not %d\n", name, given, specified);
  wrong = 1;
}

#define EXPECT(name, specified, call) \
  if (chosen == NULL || strcmp(chosen, name) == 0) judge(name, specified, call)

int main(int argc, char** argv) {
  chosen = argc > 1 ? argv[1] : NULL;
  open_device();
  cl_ulong limit;
  cl_uint bits;
  clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof limit, &limit, NULL);
  clGetDeviceInfo(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof bits, &bits, NULL);
  cl_mem parent = plain();
  cl_mem low = new_sub_buffer(parent, 0, 0, 2 * ORIGIN, NULL);
  cl_mem high = new_sub_buffer(parent, 0, ORIGIN, 2 * ORIGIN, NULL);
  if (low == NULL || high == NULL) return 2;

  EXPECT("conflicting-kernel-access", CL_INVALID_VALUE, create(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 64, NULL));
  EXPECT("conflicting-host-access", CL_INVALID_VALUE, create(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY, 64, NULL));
  EXPECT("use-and-copy", CL_INVALID_VALUE, create(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 64, host));
  EXPECT("size-above-limit", CL_INVALID_BUFFER_SIZE, create(0, limit + 1, NULL));

  EXPECT("sub-buffer-with-placement", CL_INVALID_VALUE, create_part(plain(), CL_MEM_USE_HOST_PTR, 0, 64));
  EXPECT("sub-buffer-with-more-access", CL_INVALID_VALUE,
         create_part(new_buffer(CL_MEM_READ_ONLY, SIZE), CL_MEM_READ_WRITE, 0, 64));
  EXPECT("misaligned-sub-buffer", CL_MISALIGNED_SUB_BUFFER_OFFSET, create_part(plain(), 0, bits / 16, 64));
  EXPECT("sub-buffer-beyond-end", CL_INVALID_VALUE, create_part(plain(), 0, ORIGIN, SIZE - ORIGIN + 1));
  EXPECT("nested-sub-buffer", CL_INVALID_MEM_OBJECT, create_part(low, 0, 0, 64));
  // Two errors apply to an empty region, and a driver may give either.
  cl_int error;
  EXPECT("empty-sub-buffer", CL_INVALID_BUFFER_SIZE,
         (error = create_part(plain(), 0, 0, 0)) == CL_INVALID_VALUE ? CL_INVALID_BUFFER_SIZE : error);

  EXPECT("overlapping-write-map", CL_INVALID_OPERATION, map(mapped(), CL_MAP_WRITE, 64));
  EXPECT("conflicting-map-flags", CL_INVALID_VALUE, map(plain(), CL_MAP_WRITE_INVALIDATE_REGION | CL_MAP_READ, 64));
  EXPECT("empty-map", CL_INVALID_VALUE, map(plain(), CL_MAP_READ, 0));
  EXPECT("map-without-access", CL_INVALID_OPERATION, map(new_buffer(CL_MEM_HOST_NO_ACCESS, 64), CL_MAP_READ, 64));
  EXPECT("invalidate-without-access", CL_INVALID_OPERATION,
         map(new_buffer(CL_MEM_HOST_READ_ONLY, 64), CL_MAP_WRITE_INVALIDATE_REGION, 64));
  EXPECT("foreign-unmap", CL_INVALID_VALUE, clEnqueueUnmapMemObject(queue, mapped(), host, 0, NULL, NULL));

  EXPECT("fill-pattern-of-3", CL_INVALID_VALUE, fill(3, 0, 48));
  EXPECT("fill-pattern-of-256", CL_INVALID_VALUE, fill(256, 0, 512));
  EXPECT("fill-at-odd-offset", CL_INVALID_VALUE, fill(4, 2, 48));
  EXPECT("fill-of-odd-size", CL_INVALID_VALUE, fill(4, 0, 50));

  EXPECT("copy-onto-itself", CL_MEM_COPY_OVERLAP, copy(parent, 8, parent, 8, 64));
  EXPECT("overlapping-sub-buffer-copy", CL_MEM_COPY_OVERLAP, copy(low, ORIGIN, high, 0, 16));
  EXPECT("copy-beyond-sub-buffer", CL_INVALID_VALUE, copy(high, 2 * ORIGIN - 16, plain(), 0, 17));
  EXPECT("overlapping-rectangles", CL_MEM_COPY_OVERLAP, copy_rows(15, 3, 64));
  EXPECT("pitch-below-width", CL_INVALID_VALUE, copy_rows(0, 100, 15));
  EXPECT("rect-read-beyond-end", CL_INVALID_VALUE,
         clEnqueueReadBufferRect(queue, plain(), CL_TRUE, near_end, zero, row, 0, 0, 0, 0, host, 0, NULL, NULL));
  EXPECT("rect-copy-beyond-end", CL_INVALID_VALUE,
         clEnqueueCopyBufferRect(queue, plain(), plain(), near_end, zero, row, 0, 0, 0, 0, 0, NULL, NULL));

  EXPECT("foreign-read", CL_INVALID_CONTEXT,
         clEnqueueReadBuffer(queue, foreign(), CL_TRUE, 0, 64, host, 0, NULL, NULL));
  EXPECT("foreign-map", CL_INVALID_CONTEXT, map(foreign(), CL_MAP_READ, 64));

  if (made == 0) printf("no call is named %s\n", chosen);
  return made == 0 ? 2 : wrong;
}
