// Crashes if the release of a sub-buffer does, after that of an overlapping one which a kernel was still using.
// cc sibling_release.c -lOpenCL
#include "first_device.h"

int main(void) {
  open_device();
  cl_command_queue other = clCreateCommandQueue(context, device, 0, NULL);
  const char* source = "kernel void mark(global char* bytes) { *bytes = 1; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 0, NULL, "", NULL, NULL)) return 2;
  cl_kernel mark = clCreateKernel(program, "mark", NULL);
  static _Alignas(4096) char host[8];
  cl_mem parent = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof host, host, NULL);
  cl_mem busy = new_sub_buffer(parent, 0, 0, 8, NULL);
  clEnqueueCopyBuffer(other, parent, parent, 0, 7, 1, 0, NULL, NULL);
  cl_mem sibling = new_sub_buffer(parent, 0, 0, 4, NULL);
  clFinish(other);
  clEnqueueCopyBuffer(queue, sibling, new_buffer(0, 4), 0, 0, 4, 0, NULL, NULL);
  clFinish(queue);
  const size_t one = 1;
  clSetKernelArg(mark, 0, sizeof busy, &busy);
  return clEnqueueNDRangeKernel(other, mark, 1, NULL, &one, NULL, 0, NULL, NULL) || clReleaseMemObject(busy) ||
         clFinish(other) || clReleaseMemObject(sibling) || clReleaseMemObject(parent);
}
