// Exits 1 if, in a context of two devices, a blocking read after a migration to the host misses what was written.
// For PoCL's single-threaded device, set POCL_DEVICES="basic pthread".
// cc migration_loses_contents.c -lOpenCL
#include <string.h>
#include <unistd.h>

#include "first_device.h"

int main(void) {
  open_two_devices();
  alarm(20);
  int round = 0;
  for (const double end = seconds() + 3; seconds() < end; ++round) {
    static char written[256], found[256];  // they outlive a read that returns early
    memset(written, round % 255 + 1, sizeof written);
    cl_mem buffer = new_buffer(CL_MEM_READ_WRITE, sizeof written);
    if (clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof written, written, 0, NULL, NULL) ||
        clEnqueueMigrateMemObjects(queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL) ||
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof found, found, 0, NULL, NULL))
      return 2;
    const int differs = memcmp(found, written, sizeof found);
    if (clFinish(queue) || clReleaseMemObject(buffer)) return 2;
    if (differs == 0) continue;
    printf("in round %d, the read gave other bytes than were written\n", round);
    return 1;
  }
  printf("%d reads were right\n", round);
  return 0;
}
