// Exits 1, or crashes, if SVM, USM or a buffer's device address is mishandled. The argument names the case.
// cc pointers.c -lOpenCL

#include "cases.h"

enum { SIZE = 4096 };

static void* memory;

static void* shared_usm(void) {
  if (!has_extension("cl_intel_unified_shared_memory")) exit(0);
  return CALL(void*, clSharedMemAllocINTEL, cl_context, cl_device_id, void*, size_t, cl_uint, cl_int*)(
      context, device, NULL, SIZE, 0, NULL);
}

static cl_int migrate(cl_mem_migration_flags flags) {
  return CALL(cl_int, clEnqueueMigrateMemINTEL, cl_command_queue, void*, size_t, cl_mem_migration_flags, cl_uint, void*,
              void*)(queue, memory, SIZE, flags, 0, NULL, NULL) ||
         clFinish(queue);
}

static void migrate_to_host(void) { migrate(CL_MIGRATE_MEM_OBJECT_HOST); }

static int usm_migration_leaks(void) {
  memory = shared_usm();
  return heap_keeps_growing(migrate_to_host);
}

static int usm_migrates_twice(void) {
  memory = shared_usm();
  return migrate(CL_MIGRATE_MEM_OBJECT_HOST) || migrate(CL_MIGRATE_MEM_OBJECT_HOST);
}

static int overlapping_usm_copy(void) {
  memory = shared_usm();
  cl_event never = clCreateUserEvent(context, NULL), event = NULL;
  const cl_int error = CALL(cl_int, clEnqueueMemcpyINTEL, cl_command_queue, cl_bool, void*, void*, size_t, cl_uint,
                            void*, void*)(queue, CL_FALSE, (char*)memory + 1, memory, 2, 1, &never, &event);
  _exit(error != CL_MEM_COPY_OVERLAP);
}

static int device_of_host_usm(void) {
  shared_usm();
  void* pointer =
      CALL(void*, clHostMemAllocINTEL, cl_context, void*, size_t, cl_uint, cl_int*)(context, NULL, SIZE, 0, NULL);
  cl_device_id owner = NULL;
  CALL(cl_int, clGetMemAllocInfoINTEL, cl_context, void*, cl_uint, size_t, void*, void*)
  (context, pointer, 0x419D /* CL_MEM_ALLOC_DEVICE_INTEL */, sizeof owner, &owner, NULL);
  return owner != NULL;
}

static void* coarse_svm(void) {
  void* pointer = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
  if (pointer == NULL) exit(2);
  return pointer;
}

static void map_svm(void) {
  cl_event mapped;
  clEnqueueSVMMap(queue, CL_FALSE, CL_MAP_READ, memory, SIZE, 0, NULL, &mapped);
  clFinish(queue);
  clReleaseEvent(mapped);
  clEnqueueSVMUnmap(queue, memory, 0, NULL, NULL);
  clFinish(queue);
}

static void fill_svm(void) {
  clEnqueueSVMMemFill(queue, memory, &(cl_uint){7}, 4, SIZE, 0, NULL, NULL);
  clFinish(queue);
}

static void migrate_new_svm(void) {
  memory = coarse_svm();
  clEnqueueSVMMigrateMem(queue, 1, (const void**)&memory, NULL, 0, 0, NULL, NULL);
  clFinish(queue);
  clSVMFree(context, memory);
}

static void free_new_svm(void) {
  memory = coarse_svm();
  clEnqueueSVMFree(queue, 1, &memory, NULL, NULL, 0, NULL, NULL);
  clFinish(queue);
}

static void fill_usm(void) {
  CALL(cl_int, clEnqueueMemFillINTEL, cl_command_queue, void*, void*, size_t, size_t, cl_uint, void*, void*)
  (queue, memory, &(cl_uint){7}, 4, SIZE, 0, NULL, NULL);
  clFinish(queue);
}

static void use_new_usm(void) {
  static char host[SIZE];
  memory = shared_usm();
  CALL(cl_int, clEnqueueMemcpyINTEL, cl_command_queue, cl_bool, void*, void*, size_t, cl_uint, void*, void*)
  (queue, CL_TRUE, memory, host, SIZE, 0, NULL, NULL);
  clFinish(queue);
  CALL(cl_int, clMemFreeINTEL, cl_context, void*)(context, memory);
}

static int svm_map_leaks(void) { return memory = coarse_svm(), heap_keeps_growing(map_svm); }
static int svm_fill_leaks(void) { return memory = coarse_svm(), heap_keeps_growing(fill_svm); }
static int svm_migration_leaks(void) { return heap_keeps_growing(migrate_new_svm); }
static int svm_free_leaks(void) { return heap_keeps_growing(free_new_svm); }
static int usm_fill_leaks(void) { return memory = shared_usm(), heap_keeps_growing(fill_usm); }
static int usm_leaks(void) { return heap_keeps_growing(use_new_usm); }

static int pattern_of_system_fill(void) {
  cl_device_svm_capabilities svm = 0;
  clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, NULL);
  static _Alignas(128) cl_uint words[64], pattern = 7;
  cl_event gate = clCreateUserEvent(context, NULL);
  if ((svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) == 0) return 0;
  clEnqueueSVMMemFill(queue, words, &pattern, sizeof pattern, sizeof words, 1, &gate, NULL);
  pattern = 8;
  clSetUserEventStatus(gate, CL_COMPLETE);
  return clFinish(queue) || words[63] != 7;
}

static int unmap_with_event(void) {
  cl_event event = NULL;
  memory = coarse_svm();
  return clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, memory, SIZE, 0, NULL, NULL) ||
         clEnqueueSVMUnmap(queue, memory, 0, NULL, &event) || clWaitForEvents(1, &event);
}

static int unmap_overtakes_read(void) {
  memory = coarse_svm();
  int wrong = 0;
  for (int round = 0; round < 100; ++round) {
    char written = 1, delivered = 0;
    cl_event unmapped;
    if (clEnqueueSVMMemcpy(queue, CL_TRUE, memory, &written, 1, 0, NULL, NULL) ||
        clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, memory, 1, 0, NULL, NULL) ||
        clEnqueueSVMMemcpy(queue, CL_FALSE, &delivered, memory, 1, 0, NULL, NULL) ||
        clEnqueueSVMUnmap(queue, memory, 0, NULL, &unmapped) || clWaitForEvents(1, &unmapped))
      exit(2);
    wrong += delivered != written;
    if (clFinish(queue) || clReleaseEvent(unmapped)) exit(2);
  }
  return wrong != 0;
}

static void note_first(cl_command_queue unused, cl_uint count, void** pointers, void* first) {
  (void)unused, (void)count;
  *(void* volatile*)first = pointers[0];
}

// The callback frees nothing, so the driver never acts on what it finds in the list.
static int free_list(void) {
  static void *list[1], *given;
  list[0] = memory = coarse_svm();
  cl_event gate = clCreateUserEvent(context, NULL);
  clEnqueueSVMFree(queue, 1, list, note_first, &given, 1, &gate, NULL);
  list[0] = coarse_svm();
  clSetUserEventStatus(gate, CL_COMPLETE);
  clFinish(queue);
  usleep(100000);
  return given != memory;
}

// Is ended by SIGALRM if completing the user event never returns.
static int free_behind_user_event(void) {
  static char bytes[SIZE];
  memory = coarse_svm();
  cl_event gate = clCreateUserEvent(context, NULL);
  if (clEnqueueSVMMemcpy(queue, CL_FALSE, bytes, memory, SIZE, 1, &gate, NULL) ||
      clEnqueueSVMFree(queue, 1, &memory, NULL, NULL, 0, NULL, NULL))
    exit(2);
  alarm(3);
  return clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(queue);
}

// In an in-order queue, the free cannot start before the fill ahead of it does.
static int times_of_free(void) {
  cl_command_queue timed = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
  cl_event events[2];
  cl_ulong starts[2];
  memory = coarse_svm();
  usleep(100000);
  clEnqueueFillBuffer(timed, new_buffer(0, SIZE), &(cl_uint){7}, 4, 0, SIZE, 0, NULL, &events[0]);
  clFinish(timed);
  clEnqueueSVMFree(timed, 1, &memory, NULL, NULL, 0, NULL, &events[1]);
  clFinish(timed);
  for (int index = 0; index < 2; ++index)
    clGetEventProfilingInfo(events[index], CL_PROFILING_COMMAND_START, sizeof *starts, &starts[index], NULL);
  printf("the free starts %ld ns after the fill\n", (long)(starts[1] - starts[0]));
  return starts[1] < starts[0];
}

static int buffer_after_pointer(void) {
  cl_kernel writer = new_kernel("kernel void k(global uint* word) { *word = 7; }");
  cl_mem buffer = new_buffer(0, SIZE);
  return clSetKernelArgSVMPointer(writer, 0, coarse_svm()) || launch_one(writer) ||
         clSetKernelArg(writer, 0, sizeof buffer, &buffer) || launch_one(writer) || clFinish(queue);
}

static int declared_usm(void) {
  memory = shared_usm();
  cl_kernel writer = new_kernel("kernel void k(global ulong* table) { *(global uint*)table[0] = 7; }");
  cl_mem table = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof memory, &memory, NULL);
  return clSetKernelArg(writer, 0, sizeof table, &table) ||
         clSetKernelExecInfo(writer, 0x4203 /* CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL */, sizeof memory, &memory) ||
         launch_one(writer) || clFinish(queue);
}

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  (struct named_case[]){{"usm-migration-leaks", usm_migration_leaks},
                                        {"device-of-host-usm", device_of_host_usm},
                                        {"svm-map-leaks", svm_map_leaks},
                                        {"svm-fill-leaks", svm_fill_leaks},
                                        {"svm-migration-leaks", svm_migration_leaks},
                                        {"svm-free-leaks", svm_free_leaks},
                                        {"usm-fill-leaks", usm_fill_leaks},
                                        {"usm-leaks", usm_leaks},
                                        {"overlapping-usm-copy", overlapping_usm_copy},
                                        {"unmap-with-event", unmap_with_event},
                                        {"unmap-overtakes-read", unmap_overtakes_read},
                                        {"free-list", free_list},
                                        {"free-behind-user-event", free_behind_user_event},
                                        {"times-of-free", times_of_free},
                                        {"buffer-after-pointer", buffer_after_pointer},
                                        {"declared-usm", declared_usm},
                                        {"usm-migrates-twice", usm_migrates_twice},
                                        {"pattern-of-system-fill", pattern_of_system_fill},
                                        {NULL, NULL}});
}
