// Exits 1 if an invalidating map completes before a read that is ahead of it in an in-order queue.
// cc map_overtakes_read.c -lOpenCL
#include "first_device.h"

int main(void) {
  open_device();
  int wrong = 0;
  for (int round = 0; round < 100; ++round) {
    char host = 1, delivered = 0;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 1, &host, NULL);
    clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 1, &delivered, 0, NULL, NULL);
    cl_event mapped;
    char* view =
        clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 0, 1, 0, NULL, &mapped, NULL);
    if (view == NULL || clWaitForEvents(1, &mapped)) return 2;
    wrong += delivered != 1;
    if (clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL) || clFinish(queue)) return 2;
    clReleaseMemObject(buffer);
  }
  printf("%d of 100 reads had delivered nothing when the map was complete\n", wrong);
  return wrong != 0;
}
