// Is ended by SIGALRM if the migration of a written buffer to the host never returns.
// For PoCL's single-threaded device, set POCL_DEVICES=basic.
// cc migration_deadlock.c -lOpenCL
#include <unistd.h>

#include "first_device.h"

int main(void) {
  open_device();
  static const char written[256];
  cl_mem buffer = new_buffer(0, sizeof written);
  if (clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof written, written, 0, NULL, NULL)) return 2;
  alarm(3);
  return clEnqueueMigrateMemObjects(queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL) || clFinish(queue);
}
