// Is ended by SIGALRM if the migration of a written buffer to the host never returns. With the argument "beside", the
// queue is on the second of two devices. For PoCL's single-threaded device, set POCL_DEVICES="basic pthread".
// cc migration_deadlock.c -lOpenCL
#include <string.h>
#include <unistd.h>

#include "first_device.h"

int main(int argc, char** argv) {
  if (argc == 1) {
    open_device();
  } else {
    if (strcmp(argv[1], "beside") != 0) return 2;
    cl_device_id second = open_two_devices();
    queue = clCreateCommandQueue(context, second, 0, NULL);
  }
  static const char written[256];
  cl_mem buffer = new_buffer(0, sizeof written);
  if (clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, sizeof written, written, 0, NULL, NULL)) return 2;
  alarm(3);
  return clEnqueueMigrateMemObjects(queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL) || clFinish(queue);
}
