// Exits 1 if a CL_MEM_USE_HOST_PTR image ignores the slice pitch of its host memory.
// cc image_host_slice_pitch.c -lOpenCL
#include "first_device.h"

static int is_wrong(cl_mem_object_type type) {
  static cl_uint slices[2][3][2] = {{{1, 1}, {1, 1}}, {{2, 2}, {2, 2}}};
  cl_uint pixels[2][2][2] = {0};
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape = {.image_type = type,
                               .image_width = 2,
                               .image_height = 2,
                               .image_depth = 2,
                               .image_array_size = 2,
                               .image_row_pitch = sizeof slices[0][0],
                               .image_slice_pitch = sizeof slices[0]};
  cl_mem image = clCreateImage(context, CL_MEM_USE_HOST_PTR, &format, &shape, slices, NULL);
  const size_t origin[3] = {0}, region[3] = {2, 2, 2};
  if (clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL)) exit(2);
  printf("the rows of the second slice hold %u and %u, and must hold 2\n", pixels[1][0][0], pixels[1][1][0]);
  clReleaseMemObject(image);
  return pixels[1][0][0] != 2;
}

int main(void) {
  open_device();
  const int in_3d = is_wrong(CL_MEM_OBJECT_IMAGE3D);
  return is_wrong(CL_MEM_OBJECT_IMAGE2D_ARRAY) || in_3d;
}
