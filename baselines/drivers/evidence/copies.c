// Exits 1 if a rectangular transfer, or a copy to or from an image, misplaces its data. The argument names the case.
// The buffers are large enough to hold what is misplaced, so no case damages the heap.
// cc copies.c -lOpenCL
#include "cases.h"

enum { WORDS = 4096, ORIGIN = 4096 };

static const size_t one[3] = {1, 1, 1};
static cl_uint counted[WORDS], seen[WORDS];

// Each word holds its index plus one.
static cl_mem counting_buffer(void) {
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof counted, counted, NULL);
}

static cl_mem empty_buffer(void) { return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof seen, seen, NULL); }

static cl_mem or_give_up(cl_mem object) {
  if (object == NULL) exit(2);
  return object;
}

static cl_mem counting_image(cl_image_desc shape) {
  return or_give_up(new_image(shape, CL_MEM_COPY_HOST_PTR, counted));
}

static cl_int look_at(cl_mem buffer) {
  return clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof seen, seen, 0, NULL, NULL);
}

static cl_int look_at_pixel(cl_mem image, size_t x, size_t y, size_t z) {
  return clEnqueueReadImage(queue, image, CL_TRUE, (size_t[]){x, y, z}, one, 0, 0, seen, 0, NULL, NULL);
}

// The first word of each of 16 rows, which lie 16 bytes apart at both ends.
static const size_t column[3] = {4, 16, 1};

static int lacks_column(void) { return seen[0] != 1 || seen[1] != 0 || seen[60] != 61; }

static int copy_of_column(void) {
  cl_mem target = empty_buffer();
  return clEnqueueCopyBufferRect(queue, counting_buffer(), target, zero, zero, column, 16, 0, 16, 0, 0, NULL, NULL) ||
         look_at(target) || lacks_column();
}

static int read_of_column(void) {
  return clEnqueueReadBufferRect(queue, counting_buffer(), CL_TRUE, zero, zero, column, 16, 0, 16, 0, seen, 0, NULL,
                                 NULL) ||
         lacks_column();
}

static int write_of_column(void) {
  cl_mem target = empty_buffer();
  return clEnqueueWriteBufferRect(queue, target, CL_TRUE, zero, zero, column, 16, 0, 16, 0, counted, 0, NULL, NULL) ||
         look_at(target) || lacks_column();
}

static int read_of_image_column(void) {
  cl_mem square = counting_image((cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 64, 64});
  return clEnqueueReadImage(queue, square, CL_TRUE, zero, (size_t[]){1, 64, 1}, 4 * 64, 0, seen, 0, NULL, NULL) ||
         seen[1] != 0 || seen[64] != 65;
}

static int rect_to_sub_buffer(void) {
  cl_mem parent = empty_buffer(), part = new_sub_buffer(parent, 0, ORIGIN, 4, NULL);
  return clEnqueueCopyBufferRect(queue, counting_buffer(), part, zero, zero, (size_t[]){4, 1, 1}, 0, 0, 0, 0, 0, NULL,
                                 NULL) ||
         look_at(parent) || seen[ORIGIN / 4] != 1;
}

static int rect_from_sub_buffer(void) {
  cl_mem target = empty_buffer(), part = new_sub_buffer(counting_buffer(), 0, ORIGIN, 4, NULL);
  return clEnqueueCopyBufferRect(queue, part, target, zero, zero, (size_t[]){4, 1, 1}, 0, 0, 0, 0, 0, NULL, NULL) ||
         look_at(target) || seen[0] != counted[ORIGIN / 4];
}

static int image_to_offset(void) {
  cl_mem target = empty_buffer(), image = counting_image((cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 1, 1});
  return clEnqueueCopyImageToBuffer(queue, image, target, zero, one, 16, 0, NULL, NULL) || look_at(target) ||
         seen[4] != 1;
}

static int sub_buffer_to_image(void) {
  cl_mem part = new_sub_buffer(counting_buffer(), 0, ORIGIN, 4, NULL);
  cl_mem image = counting_image((cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 1, 1});
  return clEnqueueCopyBufferToImage(queue, part, image, 0, zero, one, 0, NULL, NULL) || look_at_pixel(image, 0, 0, 0) ||
         seen[0] != counted[ORIGIN / 4];
}

static int buffer_to_buffer_image(void) {
  cl_mem target = empty_buffer(), image = or_give_up(image_over(target, 16));
  return clEnqueueCopyBufferToImage(queue, counting_buffer(), image, 0, zero, (size_t[]){16, 1, 1}, 0, NULL, NULL) ||
         look_at(target) || seen[15] != 16;
}

// Copies the first pixel of two rows between an ordinary 2D image and one that lies over a buffer.
static int misses_second_row(int from_buffer) {
  if (!has_extension("cl_khr_image2d_from_buffer")) exit(2);
  cl_mem over = or_give_up(new_image(
      (cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 256, 2, .buffer = from_buffer ? counting_buffer() : empty_buffer()}, 0,
      NULL));
  cl_mem plain = or_give_up(
      new_image((cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 256, 2}, CL_MEM_COPY_HOST_PTR, from_buffer ? seen : counted));
  cl_mem source = from_buffer ? over : plain, target = from_buffer ? plain : over;
  return clEnqueueCopyImage(queue, source, target, zero, zero, (size_t[]){1, 2, 1}, 0, NULL, NULL) ||
         look_at_pixel(target, 0, 1, 0) || seen[0] != 257;
}

static int rows_from_buffer_image(void) { return misses_second_row(1); }

static int rows_to_buffer_image(void) { return misses_second_row(0); }

static int array_to_3d(void) {
  cl_mem rows = counting_image((cl_image_desc){CL_MEM_OBJECT_IMAGE1D_ARRAY, 4, .image_array_size = 4});
  cl_mem cube = counting_image((cl_image_desc){CL_MEM_OBJECT_IMAGE3D, 4, 4, 4});
  return clEnqueueCopyImage(queue, rows, cube, zero, (size_t[]){0, 1, 0}, one, 0, NULL, NULL) ||
         look_at_pixel(cube, 0, 1, 0) || seen[0] != 1;
}

int main(int argc, char** argv) {
  for (cl_uint index = 0; index < WORDS; ++index) counted[index] = index + 1;
  return run_case(argc, argv,
                  (struct named_case[]){{"copy-of-column", copy_of_column},
                                        {"read-of-column", read_of_column},
                                        {"write-of-column", write_of_column},
                                        {"read-of-image-column", read_of_image_column},
                                        {"rect-to-sub-buffer", rect_to_sub_buffer},
                                        {"rect-from-sub-buffer", rect_from_sub_buffer},
                                        {"image-to-offset", image_to_offset},
                                        {"sub-buffer-to-image", sub_buffer_to_image},
                                        {"buffer-to-buffer-image", buffer_to_buffer_image},
                                        {"rows-from-buffer-image", rows_from_buffer_image},
                                        {"rows-to-buffer-image", rows_to_buffer_image},
                                        {"array-to-3d", array_to_3d},
                                        {NULL, NULL}});
}
