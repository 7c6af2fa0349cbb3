// Is ended by SIGALRM if a callback never returns from making another queue wait for the callback's own event.
// cc callback_deadlock.c -lOpenCL
#include <stdatomic.h>
#include <unistd.h>

#include "first_device.h"

static const char pattern = 7;
static cl_command_queue second;
static atomic_int returned;
static cl_int status;

static void fill_again(cl_event finished, cl_int state, void* buffer) {
  (void)state;
  status = clEnqueueFillBuffer(second, buffer, &pattern, 1, 0, 256, 1, &finished, NULL);
  returned = 1;
}

int main(void) {
  open_device();
  second = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem buffer = new_buffer(0, 256);
  cl_event gate = clCreateUserEvent(context, NULL), first;
  if (clEnqueueFillBuffer(queue, buffer, &pattern, 1, 0, 256, 1, &gate, &first)) return 2;
  if (clSetEventCallback(first, CL_COMPLETE, fill_again, buffer) || clFlush(queue)) return 2;
  alarm(3);
  clSetUserEventStatus(gate, CL_COMPLETE);
  while (!returned) usleep(1000);
  return status || clFinish(second);
}
