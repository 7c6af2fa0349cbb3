// Crashes if the release of a sub-buffer that was migrated to the host does.
// cc sub_buffer_migration.c -lOpenCL
#include "first_device.h"

int main(void) {
  open_device();
  cl_mem parent = new_buffer(0, 64);
  cl_mem part = new_sub_buffer(parent, 0, 0, 64, NULL);
  return clEnqueueMigrateMemObjects(queue, 1, &part, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL) || clFinish(queue) ||
         clReleaseMemObject(part) || clReleaseMemObject(parent);
}
