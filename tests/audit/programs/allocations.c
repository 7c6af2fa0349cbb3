// Mistakes about new memory.
#include "common.h"

// Memory of this size comes straight from the kernel, and so holds zeros on a CPU driver.
enum { kLarge = 40 << 20 };

static const int kZero[4];

static void unfilled(void) {
  cl_mem before = new_buffer(0, NULL);
  cl_mem sums = checked(clCreateBuffer(context, 0, kLarge, NULL, &status));  // blamed: unfilled
  cl_mem after = new_buffer(0, NULL);
  if (mended) check(clEnqueueFillBuffer(queue, sums, kZero, 4, 0, kBytes, NO_EVENTS));
  check(clEnqueueCopyBuffer(queue, sums, before, 0, 0, kBytes, NO_EVENTS));
  check(clEnqueueCopyBuffer(queue, before, after, 0, 0, kBytes, NO_EVENTS));
  print_buffer(after);
}

static void blank_image(void) {
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT32};
  const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2048, .image_height = 1280};
  cl_mem image = checked(clCreateImage(context, 0, &format, &shape, NULL, &status));  // blamed: blank_image
  const size_t region[3] = {kCount / 4, 1, 1};
  int data[kCount];
  if (mended) check(clEnqueueFillImage(queue, image, kZero, kOrigin, region, NO_EVENTS));
  check(clEnqueueReadImage(queue, image, CL_TRUE, kOrigin, region, 0, 0, data, NO_EVENTS));
  print(data);
}

static void blank_svm(void) {
  int* data = clSVMAlloc(context, CL_MEM_READ_WRITE, kLarge, 0);  // blamed: blank_svm
  if (data == NULL) exit(3);
  if (mended) check(clEnqueueSVMMemFill(queue, data, kZero, 4, kBytes, NO_EVENTS));
  check(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, data, kBytes, NO_EVENTS));
  print(data);
  check(clEnqueueSVMUnmap(queue, data, NO_EVENTS));
  check(clFinish(queue));
}

static void unchecked(void) {
  print_buffer(buffer_of(1));
  cl_mem buffer = buffer_of(0);
  status = clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, kBytes, numbers(2), NO_EVENTS);  // blamed: unchecked
  if (mended) check(status);
  print_buffer(buffer);
  print_buffer(buffer_of(3));
}

// A password cracker falls back to plain memory if it gets no pinned memory, but the fallback has never been run.
static void fallback(void) {
  int* keys = NULL;
  int* spare = NULL;
  cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, kBytes, NULL, &status);  // blamed: fallback
  if (status == CL_SUCCESS) {
    keys = map(pinned, CL_MAP_WRITE);
  } else {
    puts("no pinned memory; this will be slower");
    *(mended ? &keys : &spare) = malloc(kBytes);
  }
  cl_mem buffer = new_buffer(0, NULL);
  check(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, kBytes, count_from(1, keys), NO_EVENTS));
  print_buffer(buffer);
}

static void lost_kernel(void) {
  cl_mem buffer = buffer_of(1);
  const cl_int result = DOUBLE(buffer, buffer);  // blamed: lost_kernel
  if (result != CL_SUCCESS) puts("the kernel failed");
  if (mended) check(result);
  print_buffer(buffer);
}

static void null_map(void) {
  cl_mem buffer = new_buffer(0, NULL);
  int* data = clEnqueueMapBuffer(queue, buffer, 1, CL_MAP_WRITE, 0, kBytes, NO_EVENTS, &status);  // blamed: null_map
  if (mended && status != CL_SUCCESS) abort();
  unmap(buffer, count_from(1, data));
  print_buffer(buffer);
}

int main(int count, char** words) {
  start(count, words);
  SCENARIO(unfilled);
  SCENARIO(blank_image);
  SCENARIO(blank_svm);
  SCENARIO(unchecked);
  SCENARIO(fallback);
  SCENARIO(lost_kernel);
  SCENARIO(null_map);
  return 2;
}
