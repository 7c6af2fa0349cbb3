// Exits 1 if a kernel's loop over 100000 words does not load them all.
// cc long_loop.c -lOpenCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

static const char* source =
    "kernel void add_up(global uint* words, uint count) {"
    "  uint sum = 0;"
    "  for (uint word = 0; word < count; ++word) sum += words[word];"
    "  words[0] = sum;"
    "}";

int main(void) {
  static cl_uint words[100000];
  const cl_uint count = sizeof words / sizeof words[0];
  for (cl_uint word = 0; word < count; ++word) words[word] = 1;

  cl_platform_id platform;
  cl_device_id device;
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 2;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "", NULL, NULL)) return 2;
  cl_kernel kernel = clCreateKernel(program, "add_up", NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof words, words, NULL);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  clSetKernelArg(kernel, 1, sizeof count, &count);

  const size_t one = 1;
  if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL)) return 2;
  if (clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof words[0], words, 0, NULL, NULL)) return 2;
  printf("the loop ran %u times of %u\n", words[0], count);
  return words[0] != count;
}
