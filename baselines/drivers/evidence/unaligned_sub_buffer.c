// Exits 1 if a sub-buffer at origin 0 counts as misaligned because its parent's host pointer is odd.
// cc unaligned_sub_buffer.c -lOpenCL
#include "first_device.h"

int main(void) {
  open_device();
  static _Alignas(4096) char host[257];
  cl_mem parent = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 256, host + 1, NULL);
  cl_mem part = new_sub_buffer(parent, 0, 0, 256, NULL);
  if (part == NULL) return 2;
  const char pattern = 7;
  const cl_int error = clEnqueueFillBuffer(queue, part, &pattern, 1, 0, 256, 0, NULL, NULL);
  printf("the fill gives %d\n", error);
  return clFinish(queue) || error;
}
