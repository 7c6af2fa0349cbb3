// Exits 1 if CL_MEM_HOST_PTR of a CL_MEM_COPY_HOST_PTR buffer is not null.
// cc copied_host_ptr.c -lOpenCL
#include "first_device.h"

int main(void) {
  open_device();
  static char host[64];
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof host, host, NULL);
  void* answer = NULL;
  if (clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof answer, &answer, NULL)) return 2;
  printf("CL_MEM_HOST_PTR is %p, and must be null\n", answer);
  return answer != NULL;
}
