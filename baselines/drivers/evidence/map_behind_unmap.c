// Exits 1 if a map misses the data of an unmap that is ahead of it in an in-order queue.
// cc map_behind_unmap.c -lOpenCL
#include "first_device.h"

int main(void) {
  open_device();
  cl_mem buffer = new_buffer(0, 256);
  char* half = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, 128, 0, NULL, NULL, NULL);
  *half = 7;
  cl_event gate = clCreateUserEvent(context, NULL);
  if (clEnqueueUnmapMemObject(queue, buffer, half, 1, &gate, NULL)) return 2;
  const char* whole = clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ, 0, 256, 0, NULL, NULL, NULL);
  if (whole == NULL || clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(queue)) return 2;
  printf("the map shows %d, and must show 7\n", *whole);
  return *whole != 7;
}
