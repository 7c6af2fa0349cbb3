// Exits 1 if a device that has images cannot build an OpenCL C 1.2 kernel that reads one.
// cc image_functions.c -lOpenCL
#include "first_device.h"

static const char* source =
    "kernel void first(read_only image2d_t image, sampler_t sampler, global uint4* pixel) {"
    "  *pixel = read_imageui(image, sampler, (int2)(0, 0));"
    "}";

int main(void) {
  open_device();
  cl_bool images = CL_FALSE;
  clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof images, &images, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  return images && clBuildProgram(program, 1, &device, "-cl-std=CL1.2", NULL, NULL) != CL_SUCCESS;
}
