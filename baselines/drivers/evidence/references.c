// Exits 1 if a memory object is destroyed too soon, or a command on one leaks. The argument names the case.
// cc references.c -lOpenCL
#include "cases.h"

static char host[4096];

// Releases the object, which a read behind `gate` still needs.
static int goes_early(cl_mem object, cl_event gate) {
  volatile int* gone = watch(object);
  clReleaseMemObject(object);
  usleep(10000);
  const int was_early = *gone;
  clSetUserEventStatus(gate, CL_COMPLETE);
  clFinish(queue);
  return was_early;
}

static int busy_sub_buffer(void) {
  cl_mem part = new_sub_buffer(new_buffer(0, 8192), 0, 4096, 4096, NULL);
  cl_event gate = clCreateUserEvent(context, NULL);
  clEnqueueReadBuffer(queue, part, CL_FALSE, 0, sizeof host, host, 1, &gate, NULL);
  return goes_early(part, gate);
}

static int busy_buffer_image(void) {
  cl_mem image = image_over(new_buffer(0, 4096), 16);
  cl_event gate = clCreateUserEvent(context, NULL);
  clEnqueueReadImage(queue, image, CL_FALSE, zero, (size_t[]){16, 1, 1}, 0, 0, host, 1, &gate, NULL);
  return goes_early(image, gate);
}

static cl_mem buffer;

static void read_in_every_form(void) {
  for (cl_bool blocking = 0; blocking < 2; ++blocking) {
    cl_event event;
    clEnqueueReadBuffer(queue, buffer, blocking, 0, sizeof host, host, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, buffer, blocking, 0, sizeof host, host, 0, NULL, &event);
    clReleaseEvent(event);
  }
  clFinish(queue);
}

static int reads_leak(void) {
  queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
  buffer = new_buffer(0, sizeof host);
  return heap_keeps_growing(read_in_every_form);
}

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  (struct named_case[]){{"busy-sub-buffer", busy_sub_buffer},
                                        {"busy-buffer-image", busy_buffer_image},
                                        {"reads-leak", reads_leak},
                                        {NULL, NULL}});
}
