// Moves the pixels of a region of an image with unsigned channels to or from a buffer. There they lie as they do on the
// host, row after row. IMAGE is the type, and AXES picks its coordinates from the column, the row and the slice.

static int4 place(uint index, uint4 origin, uint4 size) {
  return convert_int4(origin + (uint4)(index % size.x, index / size.x % size.y, index / (size.x * size.y), 0));
}

static bool is_inside(size_t index, uint4 size) { return index < size.x * size.y * size.z; }

kernel void read_pixels(read_only IMAGE image, uint4 origin, uint4 size, global uchar* bytes, uint channels,
                        uint channel_size) {
  const uint index = get_global_id(0);
  if (!is_inside(index, size)) return;
#ifdef NO_SAMPLER
  const uint4 pixel = read_imageui(image, place(index, origin, size).AXES);
#else
  const sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
  const uint4 pixel = read_imageui(image, exact, place(index, origin, size).AXES);
#endif
  const uint words[4] = {pixel.x, pixel.y, pixel.z, pixel.w};
  const uint pixel_size = channels * channel_size;
  for (uint at = 0; at < pixel_size; ++at) {
    bytes[index * pixel_size + at] = (uchar)(words[at / channel_size] >> (at % channel_size * 8));
  }
}

#if !defined(IS_3D) || defined(cl_khr_3d_image_writes)
#ifdef IS_3D
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#endif

kernel void write_pixels(write_only IMAGE image, uint4 origin, uint4 size, global const uchar* bytes, uint channels,
                         uint channel_size) {
  const uint index = get_global_id(0);
  if (!is_inside(index, size)) return;
  uint words[4] = {0, 0, 0, 0};
  const uint pixel_size = channels * channel_size;
  for (uint at = 0; at < pixel_size; ++at) {
    words[at / channel_size] |= (uint)bytes[index * pixel_size + at] << (at % channel_size * 8);
  }
  write_imageui(image, place(index, origin, size).AXES, (uint4)(words[0], words[1], words[2], words[3]));
}

// Writes one pixel in every `step`.
kernel void mark_pixels(write_only IMAGE image, uint4 origin, uint4 size, uint step) {
  const size_t index = get_global_id(0) * step;
  if (is_inside(index, size)) write_imageui(image, place(index, origin, size).AXES, (uint4)(1));
}

#endif
