// Exits 1, or crashes, if a sub-buffer no longer aliases its parent once that was migrated to the host.
// cc parent_migration.c -lOpenCL
#include <string.h>

#include "first_device.h"

enum { SIZE = 256 };

static void write_and_read(cl_mem written, cl_mem read, char value) {
  char bytes[SIZE], found[SIZE] = {0};
  memset(bytes, value, SIZE);
  cl_int error = clEnqueueWriteBuffer(queue, written, CL_TRUE, 0, SIZE, bytes, 0, NULL, NULL);
  if (!error) error = clEnqueueReadBuffer(queue, read, CL_TRUE, 0, SIZE, found, 0, NULL, NULL);
  if (memcmp(found, bytes, SIZE) == 0) return;
  printf("wrote %d and read %d, with status %d\n", value, found[0], error);
  exit(1);
}

int main(void) {
  open_device();
  static char initial[SIZE];
  cl_mem parent = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, SIZE, initial, NULL);
  cl_mem part = new_sub_buffer(parent, 0, 0, SIZE, NULL);
  if (part == NULL) return 2;
  write_and_read(part, parent, 1);

  if (clEnqueueMigrateMemObjects(queue, 1, &parent, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL) || clFinish(queue))
    return 2;

  write_and_read(part, parent, 2);
  write_and_read(parent, parent, 3);
  write_and_read(part, part, 4);
  write_and_read(parent, part, 5);
  return clReleaseMemObject(part) || clReleaseMemObject(parent);
}
