// Crashes if a migration reads the caller's list after the call has returned. Given an argument, it leaves the list
// alone. cc migration_list.c -lOpenCL
#include "first_device.h"

int main(int argc, char** argv) {
  (void)argv;
  open_device();
  cl_mem list[1] = {new_buffer(0, 64)};
  cl_event gate = clCreateUserEvent(context, NULL);
  if (clEnqueueMigrateMemObjects(queue, 1, list, 0, 1, &gate, NULL)) return 2;
  if (argc == 1) list[0] = NULL;
  return clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(queue);
}
