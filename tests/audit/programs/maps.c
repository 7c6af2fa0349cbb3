// Mistakes with host pointers and maps.
#include "common.h"

// A simulation that skips its transfers where it takes the device's memory to be the host's.
static void zero_copy(void) {
  int* field = numbers(1);
  const cl_mem_flags flags = CL_MEM_USE_HOST_PTR;
  cl_mem buffer = clCreateBuffer(context, flags, kBytes, field, &status);  // blamed: zero_copy with_extension
  check(status);
  for (int step = 0; step < 3; ++step) {
    check(DOUBLE(buffer, buffer));
    check(clFinish(queue));
    if (mended && map(buffer, CL_MAP_READ) != field) exit(4);
    print(field);
    if (mended) unmap(buffer, field);
  }
  check(clFinish(queue));
}

// Many libraries look up commands that they never use.
static void with_extension(void) {
  cl_platform_id platform;
  check(clGetPlatformIDs(1, &platform, NULL));
  clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueCommandBufferKHR");
  zero_copy();
}

static void host_image(void) {
  int* data = numbers(1);
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_mem_flags flags = CL_MEM_USE_HOST_PTR;
  cl_mem image = clCreateImage2D(context, flags, &format, kSide, kSide, 0, data, &status);  // blamed: host_image
  check(status);
  size_t pitch;
  if (mended) {
    void* mapped = clEnqueueMapImage(queue, image, 1, CL_MAP_WRITE, kOrigin, kRegion, &pitch, NULL, NO_EVENTS, &status);
    if (checked(mapped) != data || pitch != kSide * sizeof(int)) exit(4);
  }
  count_from(2, data);
  if (mended) unmap(image, data);
  print_image(image);
}

static void after_unmap(void) {
  cl_mem buffer = buffer_of(1);
  int* data = clEnqueueMapBuffer(queue, buffer, 1, CL_MAP_READ, 0, kBytes, NO_EVENTS, &status);  // blamed: after_unmap
  check(status);
  if (mended) print(data);
  unmap(buffer, data);
  if (!mended) print(data);
  check(clFinish(queue));
}

static void late_pixel(void) {
  cl_mem image = new_image(CL_MEM_COPY_HOST_PTR, numbers(1));
  size_t row;
  int* data = clEnqueueMapImage(queue, image, 1, CL_MAP_WRITE, kOrigin, kRegion, &row, NULL,  // blamed: late_pixel
                                NO_EVENTS, &status);
  check(status);
  if (mended) data[row / sizeof(int)] = 7;
  unmap(image, data);
  check(clFinish(queue));
  if (!mended) data[row / sizeof(int)] = 7;
  print_image(image);
}

static void partial_write(void) {
  cl_mem buffer = buffer_of(1);
  const cl_map_flags flags = mended ? CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION;
  int* data = clEnqueueMapBuffer(queue, buffer, 1, flags, 0, kBytes, NO_EVENTS, &status);  // blamed: partial_write
  check(status);
  data[1] = 7;
  unmap(buffer, data);
  print_buffer(buffer);
}

static void read_only(void) {
  cl_mem buffer = buffer_of(1);
  const cl_map_flags flags = mended ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ;
  int* data = clEnqueueMapBuffer(queue, buffer, 1, flags, 0, kBytes, NO_EVENTS, &status);  // blamed: read_only
  check(status);
  data[0] = 7;
  unmap(buffer, data);
  print_buffer(buffer);
}

// A library that gives each of its workers a buffer of its own over the caller's array.
static void workers(void) {
  int* array = numbers(1);
  cl_mem inputs[2];
  cl_mem output = new_buffer(0, NULL);
  for (int worker = 0; worker < 2; ++worker) {
    const cl_mem_flags flags = mended ? CL_MEM_COPY_HOST_PTR : CL_MEM_USE_HOST_PTR;
    inputs[worker] = checked(clCreateBuffer(context, flags, kBytes, array, &status));  // blamed: workers
  }
  for (int worker = 0; worker < 2; ++worker) {
    check(DOUBLE(inputs[worker], output));
    print_buffer(output);
  }
}

static void still_mapped(void) {
  cl_mem buffer = new_buffer(CL_MEM_ALLOC_HOST_PTR, NULL);
  int* data = count_from(1, map(buffer, CL_MAP_WRITE));
  if (mended) unmap(buffer, data);
  for (int step = 0; step < 3; ++step) check(DOUBLE(buffer, buffer));  // blamed: still_mapped
  print_buffer(buffer);
}

static void watched(void) {
  cl_mem buffer = buffer_of(1);
  int* data = mended ? NULL : map(buffer, CL_MAP_READ);
  check(DOUBLE(buffer, buffer));  // blamed: watched
  check(clFinish(queue));
  if (mended) data = map(buffer, CL_MAP_READ);
  print(data);
  unmap(buffer, data);
  check(clFinish(queue));
}

static void overlap(void) {
  cl_mem buffer = buffer_of(1);
  int* all = map(buffer, CL_MAP_WRITE);
  if (mended) unmap(buffer, all);
  int* part = clEnqueueMapBuffer(queue, buffer, 1, CL_MAP_WRITE, 128, 128, NO_EVENTS, &status);  // blamed: overlap
  check(status);
  unmap(buffer, part);
  if (!mended) unmap(buffer, all);
  print_buffer(buffer);
}

int main(int count, char** words) {
  start(count, words);
  SCENARIO(zero_copy);
  SCENARIO(with_extension);
  SCENARIO(host_image);
  SCENARIO(after_unmap);
  SCENARIO(late_pixel);
  SCENARIO(partial_write);
  SCENARIO(read_only);
  SCENARIO(workers);
  SCENARIO(still_mapped);
  SCENARIO(watched);
  SCENARIO(overlap);
  return 2;
}
