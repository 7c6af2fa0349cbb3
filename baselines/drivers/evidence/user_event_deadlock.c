// Is ended by SIGALRM if completing a user event never returns, or never lets the command behind it run.
// For PoCL's single-threaded device, set POCL_DEVICES=basic.
// cc user_event_deadlock.c -lOpenCL
#include <unistd.h>

#include "first_device.h"

int main(void) {
  open_device();
  const char pattern = 7;
  cl_event gate = clCreateUserEvent(context, NULL);
  if (clEnqueueFillBuffer(queue, new_buffer(0, 256), &pattern, 1, 0, 256, 1, &gate, NULL)) return 2;
  alarm(3);
  return clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(queue);
}
