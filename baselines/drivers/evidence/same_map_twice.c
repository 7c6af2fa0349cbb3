// Exits 1 if two read maps of one CL_MEM_USE_HOST_PTR range cannot both be unmapped.
// cc same_map_twice.c -lOpenCL
#include "first_device.h"

int main(void) {
  open_device();
  static char host[64];
  cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof host, host, NULL);
  void* maps[2];
  for (int i = 0; i < 2; ++i) {
    maps[i] = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, sizeof host, 0, NULL, NULL, NULL);
    if (maps[i] == NULL) return 2;
  }
  for (int i = 0; i < 2; ++i) {
    const cl_int error = clEnqueueUnmapMemObject(queue, buffer, maps[i], 0, NULL, NULL);
    printf("unmap %d gives %d\n", i + 1, error);
    if (error || clFinish(queue)) return 1;
  }
  return 0;
}
