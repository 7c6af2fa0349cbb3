// Exits 1, or crashes, if a command buffer misbehaves. The argument names the case.
// cc command_buffers.c -lOpenCL
#include "cases.h"

#define NO_SYNC_POINTS 0, NULL, NULL, NULL
#define SYNC_POINTS cl_uint, void*, void*, void*

// Version 0.9.5 gave each recording call a list of properties.
#define RECORD(name, types, ...)                                                                             \
  (version_of("cl_khr_command_buffer") >= CL_MAKE_VERSION(0, 9, 5)                                           \
       ? CALL(cl_int, name, void*, void*, void*, LIST types, SYNC_POINTS)(commands, NULL, NULL, __VA_ARGS__, \
                                                                          NO_SYNC_POINTS)                    \
       : CALL(cl_int, name, void*, void*, LIST types, SYNC_POINTS)(commands, NULL, __VA_ARGS__, NO_SYNC_POINTS))
#define LIST(...) __VA_ARGS__

static void* commands;

static void begin(void) {
  if (!has_extension("cl_khr_command_buffer")) exit(0);
  commands = CALL(void*, clCreateCommandBufferKHR, cl_uint, cl_command_queue*, void*, cl_int*)(1, &queue, NULL, NULL);
}

static void run(void) {
  CALL(cl_int, clEnqueueCommandBufferKHR, cl_uint, void*, void*, cl_uint, void*, void*)
  (0, NULL, commands, 0, NULL, NULL);
  clFinish(queue);
}

static void finalize_and_run(void) {
  CALL(cl_int, clFinalizeCommandBufferKHR, void*)(commands);
  run();
}

static cl_uint first_word(cl_mem buffer) {
  cl_uint word = 0;
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL);
  return word;
}

static cl_mem word_buffer(cl_uint word) {
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof word, &word, NULL);
}

static int kernel_arguments(void) {
  begin();
  cl_mem first = word_buffer(0), later = word_buffer(0);
  cl_kernel writer = new_kernel("kernel void k(global uint* word) { *word = 7; }");
  clSetKernelArg(writer, 0, sizeof first, &first);
  CALL(cl_int, clCommandNDRangeKernelKHR, void*, void*, void*, cl_kernel, cl_uint, void*, size_t*, void*, SYNC_POINTS)
  (commands, NULL, NULL, writer, 1, NULL, (size_t[]){1}, NULL, NO_SYNC_POINTS);
  clSetKernelArg(writer, 0, sizeof later, &later);
  finalize_and_run();
  return first_word(first) != 7;
}

static const size_t one[3] = {1, 1, 1};

static int buffer_image(void) {
  begin();
  cl_mem target = word_buffer(0);
  if (RECORD(clCommandCopyImageKHR, (cl_mem, cl_mem, const size_t*, const size_t*, const size_t*),
             image_over(word_buffer(7), 1), image_over(target, 1), zero, zero, one))
    return 1;
  finalize_and_run();
  return first_word(target) != 7;
}

static int buffer_image_to_buffer(void) {
  begin();
  cl_mem target = word_buffer(0);
  if (RECORD(clCommandCopyImageToBufferKHR, (cl_mem, cl_mem, const size_t*, const size_t*, size_t),
             image_over(word_buffer(7), 1), target, zero, one, 0))
    return 1;
  finalize_and_run();
  return first_word(target) != 7;
}

static int fill_keeps_buffer(void) {
  begin();
  cl_mem buffer = word_buffer(0);
  volatile int* gone = watch(buffer);
  RECORD(clCommandFillBufferKHR, (cl_mem, void*, size_t, size_t, size_t), buffer, &(cl_uint){7}, 4, 0, 4);
  finalize_and_run();
  run();
  CALL(cl_int, clReleaseCommandBufferKHR, void*)(commands);
  clReleaseMemObject(buffer);
  return stays_unset(gone);
}

static int runs_leak(void) {
  begin();
  RECORD(clCommandCopyBufferKHR, (cl_mem, cl_mem, size_t, size_t, size_t), word_buffer(7), word_buffer(0), 0, 0, 4);
  finalize_and_run();
  return heap_keeps_growing(run);
}

static void exit_with_bug(void) { _exit(1); }

static int system_svm(void) {
  static _Alignas(128) cl_uint source = 7, target;
  cl_device_svm_capabilities svm = 0;
  begin();
  clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, NULL);
  if ((svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) == 0) return 0;
  atexit(exit_with_bug);  // a driver may end the process itself
  if (RECORD(clCommandSVMMemcpyKHR, (void*, void*, size_t), &target, &source, sizeof source)) return 1;
  finalize_and_run();
  _exit(target != 7);
}

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  (struct named_case[]){{"kernel-arguments", kernel_arguments},
                                        {"buffer-image", buffer_image},
                                        {"buffer-image-to-buffer", buffer_image_to_buffer},
                                        {"fill-keeps-buffer", fill_keeps_buffer},
                                        {"runs-leak", runs_leak},
                                        {"system-svm", system_svm},
                                        {NULL, NULL}});
}
