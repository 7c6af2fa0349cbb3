// Crashes if a read of a buffer does, when it meets the destruction of a sub-buffer that was released while busy.
// It is a race, which is tried for some seconds: the argument, or 10.
// cc busy_sub_buffer_release.c -lOpenCL
#include "first_device.h"

int main(int argc, char** argv) {
  open_device();
  const double end = seconds() + (argc > 1 ? atoi(argv[1]) : 10);
  for (unsigned round = 0; seconds() < end; ++round) {
    cl_mem parent = new_buffer(CL_MEM_READ_WRITE, 256);
    cl_mem part = new_sub_buffer(parent, 0, 0, 256, NULL);
    unsigned char value = round, found[256];
    if (clEnqueueFillBuffer(queue, part, &value, 1, 0, 256, 0, NULL, NULL) || clReleaseMemObject(part)) return 2;
    // The read must meet the moment at which the fill ends and the sub-buffer is destroyed.
    for (const double resume = seconds() + 1e-7 * (round % 200); seconds() < resume;) {
    }
    if (clEnqueueReadBuffer(queue, parent, CL_TRUE, 0, 256, found, 0, NULL, NULL) || found[255] != value) return 1;
    clReleaseMemObject(parent);
  }
  return 0;
}
