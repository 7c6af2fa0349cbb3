// Exits 1 if a rectangle is refused although all its bytes lie in the buffer.
// cc rect_padding.c -lOpenCL
#include "first_device.h"

int main(void) {
  open_device();
  // Two rows of 4 bytes, 8 bytes apart, end at byte 12.
  const size_t zero[3] = {0}, region[3] = {4, 2, 1};
  char host[8] = {0};
  cl_mem buffer = new_buffer(0, 12);
  const cl_int write =
      clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, zero, zero, region, 8, 0, 0, 0, host, 0, NULL, NULL);
  const cl_int read =
      clEnqueueReadBufferRect(queue, buffer, CL_TRUE, zero, zero, region, 8, 0, 0, 0, host, 0, NULL, NULL);
  const cl_int copy =
      clEnqueueCopyBufferRect(queue, buffer, new_buffer(0, 8), zero, zero, region, 8, 0, 0, 0, 0, NULL, NULL);
  printf("write gives %d, read %d, copy %d\n", write, read, copy);
  return clFinish(queue) || write || read || copy;
}
