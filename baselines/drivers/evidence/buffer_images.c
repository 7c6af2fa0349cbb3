// Exits 1, or crashes, if a 1D image over a buffer is mishandled. The argument names the case.
// cc buffer_images.c -lOpenCL
#include "cases.h"

enum { WIDTH = 64, SIZE = 4 * WIDTH };

static const size_t all[3] = {WIDTH, 1, 1};
static unsigned char sevens[SIZE];

static cl_mem filled_buffer(void) {
  memset(sevens, 7, SIZE);
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, SIZE, sevens, NULL);
}

static int lacks_sevens(cl_mem buffer) {
  unsigned char seen[SIZE] = {0};
  return clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, SIZE, seen, 0, NULL, NULL) || seen[0] != 7 ||
         seen[SIZE - 1] != 7;
}

static int fill(void) {
  cl_mem buffer = new_buffer(0, SIZE);
  return clEnqueueFillImage(queue, image_over(buffer, WIDTH), (cl_uint[]){7, 7, 7, 7}, zero, all, 0, NULL, NULL) ||
         lacks_sevens(buffer);
}

static int copy(void) {
  cl_mem buffer = new_buffer(0, SIZE);
  return clEnqueueCopyImage(queue, image_over(filled_buffer(), WIDTH), image_over(buffer, WIDTH), zero, zero, all, 0,
                            NULL, NULL) ||
         lacks_sevens(buffer);
}

static int long_copy(void) {
  enum { LONG = 32768 };
  cl_mem source = image_over(new_buffer(0, 4 * LONG), LONG), target = image_over(new_buffer(0, 4 * LONG), LONG);
  return clEnqueueCopyImage(queue, source, target, zero, zero, (size_t[]){LONG, 1, 1}, 0, NULL, NULL) ==
         CL_INVALID_IMAGE_SIZE;
}

static int to_buffer(void) {
  cl_mem buffer = new_buffer(0, SIZE);
  return clEnqueueCopyImageToBuffer(queue, image_over(filled_buffer(), WIDTH), buffer, zero, all, 0, 0, NULL, NULL) ||
         lacks_sevens(buffer);
}

static int kernel(void) {
  cl_mem buffer = new_buffer(0, SIZE), image = image_over(buffer, WIDTH);
  cl_kernel writer = new_kernel(
      "kernel void k(write_only image1d_buffer_t image) { for (int x = 0; x < 64; ++x) write_imageui(image, x, "
      "(uint4)(7)); }");
  return clSetKernelArg(writer, 0, sizeof image, &image) || launch_one(writer) || lacks_sevens(buffer);
}

static int release(void) {
  cl_mem buffer = filled_buffer(), image = image_over(buffer, WIDTH);
  volatile int *image_gone = watch(image), *buffer_gone = watch(buffer);
  clReleaseMemObject(image);
  clReleaseMemObject(buffer);
  return stays_unset(image_gone) || stays_unset(buffer_gone);
}

static int over_sub_buffer(void) {
  return image_over(new_sub_buffer(new_buffer(0, 8192), 0, 4096, 4096, NULL), WIDTH) == NULL;
}

static int released_parent(void) {
  static _Alignas(4096) char memory[8192];
  char seen[SIZE];
  cl_mem parent = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof memory, memory, NULL);
  cl_mem part = new_sub_buffer(parent, 0, 4096, 4096, NULL), image = image_over(part, WIDTH);
  if (clEnqueueReadImage(queue, image, CL_TRUE, zero, all, 0, 0, seen, 0, NULL, NULL) ||
      clEnqueueReadBuffer(queue, part, CL_TRUE, 0, SIZE, seen, 0, NULL, NULL) ||
      clEnqueueReadBuffer(queue, parent, CL_TRUE, 0, SIZE, seen, 0, NULL, NULL))
    exit(2);
  clReleaseMemObject(parent);
  return clEnqueueReadImage(queue, image, CL_TRUE, zero, all, 0, 0, seen, 0, NULL, NULL) != CL_SUCCESS;
}

static int event_type(void) {
  cl_event event;
  cl_command_type type = 0;
  size_t pitch;
  clEnqueueMapImage(queue, image_over(filled_buffer(), WIDTH), CL_TRUE, CL_MAP_READ, zero, all, &pitch, NULL, 0, NULL,
                    &event, NULL);
  clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
  return type != CL_COMMAND_MAP_IMAGE;
}

static int host_pointer(void) {
  void* pointer = NULL;
  clGetMemObjectInfo(image_over(new_buffer(0, SIZE), WIDTH), CL_MEM_HOST_PTR, sizeof pointer, &pointer, NULL);
  return pointer != NULL;
}

static int row_pitch(void) {
  size_t pitch = 0;
  clGetImageInfo(image_over(new_buffer(0, SIZE), WIDTH), CL_IMAGE_ROW_PITCH, sizeof pitch, &pitch, NULL);
  return pitch < SIZE;
}

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  (struct named_case[]){{"fill", fill},
                                        {"copy", copy},
                                        {"to-buffer", to_buffer},
                                        {"kernel", kernel},
                                        {"release", release},
                                        {"over-sub-buffer", over_sub_buffer},
                                        {"released-parent", released_parent},
                                        {"event-type", event_type},
                                        {"host-pointer", host_pointer},
                                        {"row-pitch", row_pitch},
                                        {"long-copy", long_copy},
                                        {NULL, NULL}});
}
