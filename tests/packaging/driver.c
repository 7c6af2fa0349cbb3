// A driver library to bisect: PoCL, to which it is linked, and with BROKEN defined one whose read maps are damaged.
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef BROKEN
static cl_icd_dispatch sound;

static void* damaged_map(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint waits, const cl_event* wait_list, cl_event* event, cl_int* error) {
  unsigned char* bytes =
      sound.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, waits, wait_list, event, error);
  if (bytes != NULL && blocking && flags == CL_MAP_READ) bytes[0] ^= 1;
  return bytes;
}

__attribute__((constructor)) static void damage_maps(void) {
  void* (*find)(const char*) = dlsym(dlopen("libpocl.so.2", RTLD_NOW), "clGetExtensionFunctionAddress");
  cl_int (*get_platforms)(cl_uint, cl_platform_id*, cl_uint*) = find("clIcdGetPlatformIDsKHR");
  cl_platform_id platform;
  get_platforms(1, &platform, NULL);
  cl_icd_dispatch* table = *(cl_icd_dispatch**)platform;
  sound = *table;
  char* entry = (char*)&table->clEnqueueMapBuffer;
  mprotect(entry - (uintptr_t)entry % getpagesize(), getpagesize(), PROT_READ | PROT_WRITE);
  table->clEnqueueMapBuffer = damaged_map;
}
#endif
