// Exits 1 if CL_MEM_HOST_PTR of a sub-buffer is not host_ptr plus its origin, or null without CL_MEM_USE_HOST_PTR.
// The argument, user-memory or no-user-memory, picks one of the two.
// cc sub_buffer_host_ptr.c -lOpenCL
#include <string.h>

#include "first_device.h"

static int is_wrong(char* host) {
  cl_mem parent = clCreateBuffer(context, host ? CL_MEM_USE_HOST_PTR : 0, 8192, host, NULL);
  void *answer = NULL, *specified = host ? host + 4096 : NULL;
  if (clGetMemObjectInfo(new_sub_buffer(parent, 0, 4096, 100, NULL), CL_MEM_HOST_PTR, sizeof answer, &answer, NULL))
    exit(2);
  printf("100 bytes at 4096 of host_ptr %p give %p, and must give %p\n", (void*)host, answer, specified);
  return answer != specified;
}

int main(int argc, char** argv) {
  const int with = argc < 2 || strcmp(argv[1], "user-memory") == 0;
  const int without = argc < 2 || strcmp(argv[1], "no-user-memory") == 0;
  if (!with && !without) return 2;
  open_device();
  static _Alignas(4096) char host[8192];
  const int wrong = with && is_wrong(host);
  return (without && is_wrong(NULL)) || wrong;
}
