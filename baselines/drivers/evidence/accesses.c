// Exits 1, or crashes, if a kernel, a read or a map reaches the wrong memory, or an object goes while it is in use. The
// argument names the case.
// cc accesses.c -lOpenCL
#include "cases.h"

enum { WORDS = 2048 };

static const size_t one[3] = {1, 1, 1};
static _Alignas(4096) cl_uint counted[WORDS];

// Each word holds its index plus one.
static cl_mem counting_buffer(void) {
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof counted, counted, NULL);
}

static cl_mem or_give_up(cl_mem object) {
  if (object == NULL) exit(2);
  return object;
}

static cl_uint first_word(cl_mem buffer) {
  cl_uint word = 0;
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL);
  return word;
}

// The pixel that a kernel gets from read_imageui, with these arguments after the image.
static cl_uint kernel_reads(cl_mem image, const char* type, const char* arguments) {
  char source[512];
  snprintf(source, sizeof source,
           "constant sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;"
           "kernel void k(read_only %s image, global uchar4* pixel) {"
           "  *pixel = convert_uchar4(read_imageui(image, %s));"
           "}",
           type, arguments);
  cl_kernel reader = new_kernel(source);
  cl_mem result = new_buffer(0, 4);
  if (clSetKernelArg(reader, 0, sizeof image, &image) || clSetKernelArg(reader, 1, sizeof result, &result) ||
      launch_one(reader))
    exit(2);
  return first_word(result);
}

static int kernel_over_sub_buffer(void) {
  cl_mem image = or_give_up(image_over(new_sub_buffer(counting_buffer(), 0, 4096, 4096, NULL), 16));
  return kernel_reads(image, "image1d_buffer_t", "0") != counted[1024];
}

static int kernel_over_rows(void) {
  if (!has_extension("cl_khr_image2d_from_buffer")) exit(2);
  cl_mem image =
      or_give_up(new_image((cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 256, 2, .buffer = counting_buffer()}, 0, NULL));
  return kernel_reads(image, "image2d_t", "(int2)(0, 1)") != 257;
}

static int sampler_in_3d(void) {
  cl_mem cube = or_give_up(new_image((cl_image_desc){CL_MEM_OBJECT_IMAGE3D, 4, 4, 4}, CL_MEM_COPY_HOST_PTR, counted));
  return kernel_reads(cube, "image3d_t", "exact, (int4)(1, 1, 1, 0)") != counted[16 + 4 + 1];
}

static int layer_of_host_array(void) {
  const cl_image_desc layers = {CL_MEM_OBJECT_IMAGE1D_ARRAY, 16, .image_array_size = 2};
  cl_mem image = or_give_up(new_image(layers, CL_MEM_ALLOC_HOST_PTR, NULL));
  cl_uint seen = 0;
  return clEnqueueWriteImage(queue, image, CL_TRUE, zero, (size_t[]){16, 2, 1}, 0, 0, counted, 0, NULL, NULL) ||
         clEnqueueReadImage(queue, image, CL_TRUE, (size_t[]){0, 1, 0}, one, 0, 0, &seen, 0, NULL, NULL) || seen != 17;
}

// The map for writing is enqueued while the unmap of a map for reading still waits. The memory is not aligned to a
// page, so that a driver is more likely to keep a copy of it.
static int write_map_of_buffer(void) {
  cl_mem buffer = or_give_up(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 128, counted + 32, NULL));
  cl_event gate = clCreateUserEvent(context, NULL);
  cl_uint* view = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 128, 0, NULL, NULL, NULL);
  if (view == NULL || clEnqueueUnmapMemObject(queue, buffer, view, 1, &gate, NULL)) exit(2);
  view = clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_WRITE, 0, 128, 0, NULL, NULL, NULL);
  if (view == NULL || clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(queue)) exit(2);
  *view = 7;
  return clEnqueueUnmapMemObject(queue, buffer, view, 0, NULL, NULL) || first_word(buffer) != 7;
}

// The same for an image, whose rows are so short that a driver is likely to pad them in a copy of its own.
static int write_map_of_image(void) {
  cl_mem image =
      or_give_up(new_image((cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 37, 3}, CL_MEM_USE_HOST_PTR, counted + 32));
  cl_event gate = clCreateUserEvent(context, NULL);
  size_t pitch;
  cl_uint* view = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, zero, one, &pitch, NULL, 0, NULL, NULL, NULL);
  if (view == NULL || clEnqueueUnmapMemObject(queue, image, view, 1, &gate, NULL)) exit(2);
  view = clEnqueueMapImage(queue, image, CL_FALSE, CL_MAP_WRITE, zero, one, &pitch, NULL, 0, NULL, NULL, NULL);
  if (view == NULL || clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(queue)) exit(2);
  *view = 7;
  cl_uint seen = 0;
  return clEnqueueUnmapMemObject(queue, image, view, 0, NULL, NULL) ||
         clEnqueueReadImage(queue, image, CL_TRUE, zero, one, 0, 0, &seen, 0, NULL, NULL) || seen != 7;
}

static int busy_fill_over_buffer(void) {
  cl_mem image = or_give_up(image_over(counting_buffer(), 16));
  cl_event gate = clCreateUserEvent(context, NULL);
  volatile int* gone = watch(image);
  if (clEnqueueFillImage(queue, image, (cl_uint[4]){0}, zero, one, 1, &gate, NULL)) exit(2);
  clReleaseMemObject(image);
  const int was_early = *gone;
  return clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(queue) || was_early;
}

static void reuse_memory(cl_mem object, void* memory) {
  (void)object;
  memset(memory, 0, sizeof counted);
}

// The destructor callback overwrites the user's memory, as it may once the object is gone.
static int copy_from_released_memory(void) {
  static _Alignas(4096) cl_uint memory[20][WORDS];
  cl_mem target = new_buffer(0, sizeof counted);
  for (int round = 0; round < 20; ++round) {
    memory[round][0] = 7;
    cl_mem source = or_give_up(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof counted, memory[round], NULL));
    cl_event gate = clCreateUserEvent(context, NULL);
    if (clSetMemObjectDestructorCallback(source, reuse_memory, memory[round]) ||
        clEnqueueCopyBuffer(queue, source, target, 0, 0, sizeof counted, 1, &gate, NULL) ||
        clReleaseMemObject(source) || clSetUserEventStatus(gate, CL_COMPLETE))
      exit(2);
    if (first_word(target) != 7) return 1;
  }
  return 0;
}

int main(int argc, char** argv) {
  for (cl_uint index = 0; index < WORDS; ++index) counted[index] = index + 1;
  return run_case(argc, argv,
                  (struct named_case[]){{"kernel-over-sub-buffer", kernel_over_sub_buffer},
                                        {"kernel-over-rows", kernel_over_rows},
                                        {"sampler-in-3d", sampler_in_3d},
                                        {"layer-of-host-array", layer_of_host_array},
                                        {"write-map-of-buffer", write_map_of_buffer},
                                        {"write-map-of-image", write_map_of_image},
                                        {"busy-fill-over-buffer", busy_fill_over_buffer},
                                        {"copy-from-released-memory", copy_from_released_memory},
                                        {NULL, NULL}});
}
