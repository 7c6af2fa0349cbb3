// Crashes if a kernel cannot read an image at places that each work-item computes. The bug is in the code that Intel's
// CPU runtime makes for AVX-512, so a CPU without that exits 77.
// cc scattered_pixels.c -lOpenCL
#include "cases.h"

int main(void) {
  if (!__builtin_cpu_supports("avx512f")) return 77;
  open_device();
  const cl_uint width = 8;
  const size_t count = 64;
  cl_mem image = new_image((cl_image_desc){CL_MEM_OBJECT_IMAGE2D, width, count / width}, 0, NULL);
  cl_mem pixels = new_buffer(0, count * sizeof(cl_uint4));
  cl_kernel reader = new_kernel(
      "kernel void k(read_only image2d_t image, global uint4* pixels, uint width) {"
      "  const int index = get_global_id(0);"
      "  pixels[index] = read_imageui(image, (int2)(index % width, index / width));"
      "}");
  if (clSetKernelArg(reader, 0, sizeof image, &image) || clSetKernelArg(reader, 1, sizeof pixels, &pixels) ||
      clSetKernelArg(reader, 2, sizeof width, &width))
    return 2;
  return clEnqueueNDRangeKernel(queue, reader, 1, NULL, &count, NULL, 0, NULL, NULL) || clFinish(queue);
}
