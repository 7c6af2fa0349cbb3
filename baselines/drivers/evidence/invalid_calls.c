// Exits 1 if an invalid call does not give the specified error, and names each such call.
// cc invalid_calls.c -lOpenCL
#include "first_device.h"

static int wrong;

static void expect(const char* call, cl_int specified, cl_int given) {
  if (given == specified) return;
  printf("%s: %d, not %d\n", call, given, specified);
  wrong = 1;
}

static cl_int map(cl_mem buffer, cl_map_flags flags, size_t size) {
  cl_int error;
  clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, size, 0, NULL, NULL, &error);
  return error;
}

static cl_int copy(cl_mem source, size_t from, cl_mem target, size_t to, size_t size) {
  return clEnqueueCopyBuffer(queue, source, target, from, to, size, 0, NULL, NULL);
}

int main(void) {
  open_device();
  cl_mem mapped = new_buffer(0, 64);
  map(mapped, CL_MAP_WRITE, 64);
  expect("overlapping write map", CL_INVALID_OPERATION, map(mapped, CL_MAP_WRITE, 64));
  expect("invalidate and read", CL_INVALID_VALUE,
         map(new_buffer(0, 64), CL_MAP_WRITE_INVALIDATE_REGION | CL_MAP_READ, 64));
  expect("empty map", CL_INVALID_VALUE, map(new_buffer(0, 64), CL_MAP_READ, 0));
  expect("map without access", CL_INVALID_OPERATION, map(new_buffer(CL_MEM_HOST_NO_ACCESS, 64), CL_MAP_READ, 64));

  static char host[64];
  const size_t zero[3] = {0}, origin[3] = {48}, row[3] = {17, 1, 1};
  expect(
      "rectangle beyond the end", CL_INVALID_VALUE,
      clEnqueueReadBufferRect(queue, new_buffer(0, 64), CL_TRUE, origin, zero, row, 0, 0, 0, 0, host, 0, NULL, NULL));

  cl_int error;
  cl_mem parent = new_buffer(0, 16384);
  cl_mem low = new_sub_buffer(parent, 0, 0, 8192, NULL);
  cl_mem high = new_sub_buffer(parent, 0, 4096, 8192, NULL);
  expect("copy from beyond a sub-buffer", CL_INVALID_VALUE, copy(high, 8176, new_buffer(0, 64), 0, 17));
  expect("overlap through sub-buffers", CL_MEM_COPY_OVERLAP, copy(low, 4096, high, 0, 16));
  new_sub_buffer(parent, CL_MEM_USE_HOST_PTR, 0, 64, &error);
  expect("sub-buffer with a placement", CL_INVALID_VALUE, error);
  cl_uint bits;
  clGetDeviceInfo(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof bits, &bits, NULL);
  new_sub_buffer(parent, 0, bits / 16, 64, &error);
  expect("misaligned sub-buffer", CL_MISALIGNED_SUB_BUFFER_OFFSET, error);
  new_sub_buffer(parent, 0, 0, 0, &error);
  expect("empty sub-buffer", CL_INVALID_BUFFER_SIZE, error);

  clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 64, NULL, &error);
  expect("conflicting flags", CL_INVALID_VALUE, error);
  cl_ulong limit;
  clGetDeviceInfo(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof limit, &limit, NULL);
  clCreateBuffer(context, 0, limit + 1, NULL, &error);
  expect("size above the limit", CL_INVALID_BUFFER_SIZE, error);
  expect("invalidate without access", CL_INVALID_OPERATION,
         map(new_buffer(CL_MEM_HOST_READ_ONLY, 64), CL_MAP_WRITE_INVALIDATE_REGION, 64));
  expect("unmap of a foreign pointer", CL_INVALID_VALUE, clEnqueueUnmapMemObject(queue, mapped, host, 0, NULL, NULL));
  expect("fill pattern of 3 bytes", CL_INVALID_VALUE,
         clEnqueueFillBuffer(queue, parent, host, 3, 0, 48, 0, NULL, NULL));
  expect("overlapping rectangles", CL_MEM_COPY_OVERLAP,
         clEnqueueCopyBufferRect(queue, parent, parent, zero, zero, row, 0, 0, 0, 0, 0, NULL, NULL));
  expect("copy onto itself", CL_MEM_COPY_OVERLAP, copy(parent, 8, parent, 8, 64));
  const size_t corner[3] = {15, 3, 0}, rows[3] = {16, 4, 1};
  expect("rectangles that share a corner", CL_MEM_COPY_OVERLAP,
         clEnqueueCopyBufferRect(queue, parent, parent, zero, corner, rows, 64, 0, 64, 0, 0, NULL, NULL));
  expect("fill at an odd offset", CL_INVALID_VALUE, clEnqueueFillBuffer(queue, parent, host, 4, 2, 48, 0, NULL, NULL));
  expect("fill of an odd size", CL_INVALID_VALUE, clEnqueueFillBuffer(queue, parent, host, 4, 0, 50, 0, NULL, NULL));
  clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 64, host, &error);
  expect("use and copy", CL_INVALID_VALUE, error);
  new_sub_buffer(parent, 0, 4096, 12289, &error);
  expect("sub-buffer beyond the end", CL_INVALID_VALUE, error);
  new_sub_buffer(low, 0, 0, 64, &error);
  expect("sub-buffer of a sub-buffer", CL_INVALID_MEM_OBJECT, error);
  cl_mem foreign = clCreateBuffer(clCreateContext(NULL, 1, &device, NULL, NULL, NULL), 0, 64, NULL, NULL);
  expect("buffer of another context", CL_INVALID_CONTEXT, map(foreign, CL_MAP_READ, 64));
  clFinish(queue);
  return wrong;
}
