// Crashes if a rectangular copy from a sub-buffer does.
// cc sub_buffer_rect_copy.c -lOpenCL
#include "first_device.h"

int main(void) {
  open_device();
  const size_t zero[3] = {0}, row[3] = {64, 1, 1};
  cl_mem source = new_sub_buffer(new_buffer(0, 8192), 0, 4096, 64, NULL);
  return clEnqueueCopyBufferRect(queue, source, new_buffer(0, 64), zero, zero, row, 0, 0, 0, 0, 0, NULL, NULL) ||
         clFinish(queue);
}
