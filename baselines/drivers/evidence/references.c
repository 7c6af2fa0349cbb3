// Exits 1 if a memory object is destroyed too soon or too late, a command leaks, or a callback is lost. The argument
// names the case. cc references.c -lOpenCL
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

static void map_part_of_new_buffer(void) {
  buffer = new_buffer(0, 8192);
  cl_mem part = new_sub_buffer(buffer, 0, 4096, 4096, NULL);
  void* view = clEnqueueMapBuffer(queue, part, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, 4096, 0, NULL, NULL, NULL);
  if (view == NULL || clEnqueueUnmapMemObject(queue, part, view, 0, NULL, NULL) || clFinish(queue)) exit(2);
  clReleaseMemObject(part);
  clReleaseMemObject(buffer);
}

static int sub_buffer_map_leaks(void) { return heap_keeps_growing(map_part_of_new_buffer); }

static int busy_migration(void) {
  buffer = new_buffer(0, 4096);
  cl_event gate = clCreateUserEvent(context, NULL);
  clEnqueueMigrateMemObjects(queue, 1, &buffer, 0, 1, &gate, NULL);
  return goes_early(buffer, gate);
}

static int kernel_argument(void) {
  buffer = new_buffer(0, 4096);
  volatile int* gone = watch(buffer);
  clSetKernelArg(new_kernel("kernel void k(global int* word) { *word = 7; }"), 0, sizeof buffer, &buffer);
  clReleaseMemObject(buffer);
  return stays_unset(gone);
}

static void note_event(cl_event event, cl_int status, void* flag) {
  (void)event, (void)status;
  *(volatile int*)flag = 1;
}

static int late_callback(void) {
  static int ran;
  cl_event event;
  clEnqueueReadBuffer(queue, new_buffer(0, sizeof host), CL_TRUE, 0, sizeof host, host, 0, NULL, &event);
  clWaitForEvents(1, &event);
  clSetEventCallback(event, CL_COMPLETE, note_event, &ran);
  return stays_unset(&ran);
}

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  (struct named_case[]){{"busy-sub-buffer", busy_sub_buffer},
                                        {"busy-buffer-image", busy_buffer_image},
                                        {"reads-leak", reads_leak},
                                        {"sub-buffer-map-leaks", sub_buffer_map_leaks},
                                        {"busy-migration", busy_migration},
                                        {"kernel-argument", kernel_argument},
                                        {"late-callback", late_callback},
                                        {NULL, NULL}});
}
