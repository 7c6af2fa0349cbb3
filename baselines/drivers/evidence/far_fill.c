// Exits 1 if a fill fails at an offset of some MiB: the argument, or 2048.
// cc far_fill.c -lOpenCL
#include "first_device.h"

int main(int argc, char** argv) {
  open_device();
  const size_t offset = (size_t)(argc > 1 ? atoi(argv[1]) : 2048) << 20, size = 65536;
  cl_mem buffer = new_buffer(0, offset + size);
  char pattern = 7, last = 0;
  if (clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset + size - 1, 1, &last, 0, NULL, NULL)) return 2;
  const cl_int fill = clEnqueueFillBuffer(queue, buffer, &pattern, 1, offset, size, 0, NULL, NULL);
  const cl_int read = clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset + size - 1, 1, &last, 0, NULL, NULL);
  printf("the fill gives %d and the read %d; the last byte is %d, and must be 7\n", fill, read, last);
  return last != pattern;
}
