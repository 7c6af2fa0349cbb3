// Exits 1, or crashes, if a sub-buffer does not alias a parent that was migrated to the host.
// cc parent_migration.c -lOpenCL
#include "first_device.h"

static void write_and_read(cl_mem written, cl_mem read, char value) {
  char found = 0;
  cl_int error = clEnqueueWriteBuffer(queue, written, CL_TRUE, 0, 1, &value, 0, NULL, NULL);
  if (!error) error = clEnqueueReadBuffer(queue, read, CL_TRUE, 0, 1, &found, 0, NULL, NULL);
  if (found == value) return;
  printf("wrote %d and read %d, with status %d\n", value, found, error);
  exit(1);
}

int main(void) {
  open_device();
  cl_mem parent = new_buffer(0, 256);
  if (clEnqueueMigrateMemObjects(queue, 1, &parent, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL) || clFinish(queue))
    return 2;
  cl_mem part = new_sub_buffer(parent, 0, 0, 256, NULL);
  write_and_read(part, parent, 1);
  write_and_read(parent, parent, 2);
  write_and_read(part, part, 3);
  write_and_read(parent, part, 4);
  return clReleaseMemObject(part) || clReleaseMemObject(parent);
}
