// Exits 1 if CL_MEM_HOST_PTR of a sub-buffer is not host_ptr plus its origin, or null without CL_MEM_USE_HOST_PTR.
// cc sub_buffer_host_ptr.c -lOpenCL
#include "first_device.h"

int main(void) {
  open_device();
  static _Alignas(4096) char host[8192];
  cl_mem parent = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof host, host, NULL);
  char* answer = NULL;
  clGetMemObjectInfo(new_sub_buffer(parent, 0, 4096, 100, NULL), CL_MEM_HOST_PTR, sizeof answer, &answer, NULL);
  printf("host_ptr + %td for 100 bytes at 4096\n", answer - host);
  void* none = NULL;
  clGetMemObjectInfo(new_sub_buffer(new_buffer(0, 8192), 0, 4096, 100, NULL), CL_MEM_HOST_PTR, sizeof none, &none,
                     NULL);
  printf("%p without a host pointer\n", none);
  return answer != host + 4096 || none != NULL;
}
