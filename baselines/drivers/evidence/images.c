// Exits 1, or crashes, if an image is mishandled. The argument names the case.
// cc images.c -lOpenCL
#include "cases.h"

// Three rows of one pixel, which lie three pixels apart on the host.
static const cl_image_desc rows = {CL_MEM_OBJECT_IMAGE1D_ARRAY, 1, .image_array_size = 3};
static const size_t all_rows[3] = {1, 3, 1};
static cl_uint spaced[9] = {1, 0, 0, 2, 0, 0, 3, 0, 0};

static int has_other_rows(cl_mem image) {
  cl_uint seen[3] = {0};
  clEnqueueReadImage(queue, image, CL_TRUE, zero, all_rows, 0, 0, seen, 0, NULL, NULL);
  return seen[0] != 1 || seen[1] != 2 || seen[2] != 3;
}

static int slice_pitch_of_creation(void) {
  cl_image_desc shape = rows;
  shape.image_row_pitch = 4;
  shape.image_slice_pitch = 12;
  return has_other_rows(new_image(shape, CL_MEM_COPY_HOST_PTR, spaced));
}

static int slice_pitch_of_write(void) {
  cl_mem image = new_image(rows, 0, NULL);
  return clEnqueueWriteImage(queue, image, CL_TRUE, zero, all_rows, 4, 12, spaced, 0, NULL, NULL) ||
         has_other_rows(image);
}

static int map_of_later_row(void) {
  cl_uint pixels[3] = {1, 2, 3};
  size_t row_pitch, slice_pitch;
  const cl_uint* view =
      clEnqueueMapImage(queue, new_image(rows, CL_MEM_COPY_HOST_PTR, pixels), CL_TRUE, CL_MAP_READ, (size_t[]){0, 2, 0},
                        (size_t[]){1, 1, 1}, &row_pitch, &slice_pitch, 0, NULL, NULL, NULL);
  return view == NULL || *view != 3;
}

static cl_mem layers(void) { return new_image((cl_image_desc){CL_MEM_OBJECT_IMAGE2D_ARRAY, 16, 8, 0, 4}, 0, NULL); }

// Here and below, an invalid command waits for a user event that is never set.
static int fill_beyond_array(void) {
  cl_event never = clCreateUserEvent(context, NULL);
  const cl_int error =
      clEnqueueFillImage(queue, layers(), (cl_uint[4]){0}, (size_t[]){0, 0, 3}, (size_t[]){1, 1, 2}, 1, &never, NULL);
  _exit(error != CL_INVALID_VALUE);
}

static int copy_within_array(void) {
  static cl_uint pixels[4][8][16];
  for (cl_uint index = 0; index < 4 * 8 * 16; ++index) pixels[index / 128][index / 16 % 8][index % 16] = index;
  cl_mem image = layers();
  const size_t all[3] = {16, 8, 4};
  return clEnqueueWriteImage(queue, image, CL_TRUE, zero, all, 0, 0, pixels, 0, NULL, NULL) ||
         clEnqueueCopyImage(queue, image, image, (size_t[]){3, 2, 1}, (size_t[]){11, 5, 3}, (size_t[]){5, 3, 1}, 0,
                            NULL, NULL) ||
         clEnqueueReadImage(queue, image, CL_TRUE, zero, all, 0, 0, pixels, 0, NULL, NULL) ||
         pixels[3][5][11] != pixels[1][2][3];
}

static int rows_from_buffer(void) {
  cl_mem image = new_image(rows, 0, NULL),
         buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 12, (cl_uint[]){1, 2, 3}, NULL);
  return clEnqueueCopyBufferToImage(queue, buffer, image, 0, zero, all_rows, 0, NULL, NULL) || clFinish(queue) ||
         has_other_rows(image);
}

static int copied_host_pointer(void) {
  void* pointer = NULL;
  cl_mem image = new_image((cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 3, 3}, CL_MEM_COPY_HOST_PTR, spaced);
  clGetMemObjectInfo(image, CL_MEM_HOST_PTR, sizeof pointer, &pointer, NULL);
  return pointer != NULL;
}

static int copy_from_sub_buffer(void) {
  cl_uint words[2048] = {[1024] = 7}, seen = 0;
  cl_mem part =
      new_sub_buffer(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof words, words, NULL), 0, 4096, 4, NULL);
  cl_mem image = new_image((cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 1, 1}, 0, NULL);
  const size_t one[3] = {1, 1, 1};
  return clEnqueueCopyBufferToImage(queue, part, image, 0, zero, one, 0, NULL, NULL) ||
         clEnqueueReadImage(queue, image, CL_TRUE, zero, one, 0, 0, &seen, 0, NULL, NULL) || seen != 7;
}

static int half_of_one_channel(void) {
  cl_half one_and_a_half = 0x3e00;
  cl_mem image =
      clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_R, CL_HALF_FLOAT},
                    &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 1, 1}, &one_and_a_half, NULL);
  cl_mem result = new_buffer(0, sizeof(float));
  cl_kernel reader = new_kernel(
      "kernel void k(read_only image2d_t image, global float* red) { *red = read_imagef(image, (int2)(0)).x; }");
  clSetKernelArg(reader, 0, sizeof image, &image);
  clSetKernelArg(reader, 1, sizeof result, &result);
  float red = 0;
  return image != NULL &&
         (launch_one(reader) || clEnqueueReadBuffer(queue, result, CL_TRUE, 0, sizeof red, &red, 0, NULL, NULL) ||
          red != 1.5f);
}

// Ended by SIGALRM if the call waits for the user event.
static int fill_of_3d_blocks(void) {
  cl_mem image = new_image((cl_image_desc){CL_MEM_OBJECT_IMAGE3D, 1, 1, 2}, 0, NULL);
  cl_event gate = clCreateUserEvent(context, NULL);
  alarm(3);
  clEnqueueFillImage(queue, image, (cl_uint[4]){0}, zero, (size_t[]){1, 1, 1}, 1, &gate, NULL);
  return clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(queue);
}

static int to_buffer_beyond_end(void) {
  cl_event never = clCreateUserEvent(context, NULL);
  _exit(clEnqueueCopyImageToBuffer(queue, layers(), new_buffer(0, 4096), (size_t[]){15, 0, 0}, (size_t[]){2, 1, 1}, 0,
                                   1, &never, NULL) != CL_INVALID_VALUE);
}

static int map_beyond_end(void) {
  cl_event never = clCreateUserEvent(context, NULL);
  size_t pitches[2];
  cl_int error;
  clEnqueueMapImage(queue, layers(), CL_FALSE, CL_MAP_READ, (size_t[]){15, 0, 0}, (size_t[]){2, 1, 1}, &pitches[0],
                    &pitches[1], 1, &never, NULL, &error);
  _exit(error != CL_INVALID_VALUE);
}

static int map_of_user_row(void) {
  static _Alignas(4096) cl_uint row[336];
  cl_mem image =
      new_image((cl_image_desc){CL_MEM_OBJECT_IMAGE1D, 333, .image_row_pitch = sizeof row}, CL_MEM_USE_HOST_PTR, row);
  size_t pitch;
  return clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, zero, (size_t[]){333, 1, 1}, &pitch, NULL, 0, NULL, NULL,
                           NULL) != row;
}

static int event_of_write(void) {
  cl_event event;
  cl_command_type type = 0;
  clEnqueueWriteImage(queue, layers(), CL_TRUE, zero, (size_t[]){1, 1, 1}, 0, 0, spaced, 0, NULL, &event);
  clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
  return type != CL_COMMAND_WRITE_IMAGE;
}

static int pitch_queries(void) {
  cl_mem image = new_image((cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 16, 8}, 0, NULL);
  size_t row = 0, slice = 0;
  clGetImageInfo(image, CL_IMAGE_ROW_PITCH, sizeof row, &row, NULL);
  clGetImageInfo(image, CL_IMAGE_SLICE_PITCH, sizeof slice, &slice, NULL);
  return row < 64 || slice != 0;
}

static int unmap_overtakes_read(void) {
  static cl_uint pixel = 1;
  const size_t one[3] = {1, 1, 1};
  cl_mem image = new_image((cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 1, 1}, CL_MEM_USE_HOST_PTR, &pixel);
  int wrong = 0;
  for (int round = 0; round < 100; ++round) {
    cl_uint delivered = 0;
    size_t pitch;
    cl_event unmapped;
    void* view = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, zero, one, &pitch, NULL, 0, NULL, NULL, NULL);
    if (view == NULL || clEnqueueReadImage(queue, image, CL_FALSE, zero, one, 0, 0, &delivered, 0, NULL, NULL) ||
        clEnqueueUnmapMemObject(queue, image, view, 0, NULL, &unmapped) || clWaitForEvents(1, &unmapped))
      exit(2);
    wrong += delivered != 1;
    if (clFinish(queue) || clReleaseEvent(unmapped)) exit(2);
  }
  return wrong != 0;
}

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  (struct named_case[]){{"slice-pitch-of-creation", slice_pitch_of_creation},
                                        {"slice-pitch-of-write", slice_pitch_of_write},
                                        {"map-of-later-row", map_of_later_row},
                                        {"fill-beyond-array", fill_beyond_array},
                                        {"copy-within-array", copy_within_array},
                                        {"copy-from-sub-buffer", copy_from_sub_buffer},
                                        {"half-of-one-channel", half_of_one_channel},
                                        {"rows-from-buffer", rows_from_buffer},
                                        {"copied-host-pointer", copied_host_pointer},
                                        {"fill-of-3d-blocks", fill_of_3d_blocks},
                                        {"to-buffer-beyond-end", to_buffer_beyond_end},
                                        {"map-beyond-end", map_beyond_end},
                                        {"map-of-user-row", map_of_user_row},
                                        {"event-of-write", event_of_write},
                                        {"pitch-queries", pitch_queries},
                                        {"unmap-overtakes-read", unmap_overtakes_read},
                                        {NULL, NULL}});
}
