// Exits 1 if an image ignores the row pitch of the host memory that it is made from.
// cc image_host_pitch.c -lOpenCL
#include "first_device.h"

int main(void) {
  open_device();
  cl_uint rows[2][2] = {{1, 0}, {2, 0}}, pixels[2] = {0};
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape = {
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 1, .image_height = 2, .image_row_pitch = sizeof rows[0]};
  cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, rows, NULL);
  const size_t origin[3] = {0}, region[3] = {1, 2, 1};
  if (clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL)) return 2;
  printf("the second row holds %u, and must hold 2\n", pixels[1]);
  return pixels[1] != 2;
}
