// Moves the pixels of a region of a 2D image with unsigned channels to or from a buffer. There they lie as they do on
// the host, row after row.

static int2 place(uint x, uint y, uint width) {
  return (int2)(x + get_global_id(0) % width, y + get_global_id(0) / width);
}

kernel void read_pixels(read_only image2d_t image, global uchar* bytes, uint x, uint y, uint width, uint count,
                        uint channels, uint channel_size) {
  if (get_global_id(0) >= count) return;
  const sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
  const uint4 pixel = read_imageui(image, exact, place(x, y, width));
  const uint words[4] = {pixel.x, pixel.y, pixel.z, pixel.w};
  const uint size = channels * channel_size;
  for (uint at = 0; at < size; ++at) {
    bytes[get_global_id(0) * size + at] = (uchar)(words[at / channel_size] >> (at % channel_size * 8));
  }
}

kernel void write_pixels(write_only image2d_t image, global const uchar* bytes, uint x, uint y, uint width, uint count,
                         uint channels, uint channel_size) {
  if (get_global_id(0) >= count) return;
  uint words[4] = {0, 0, 0, 0};
  const uint size = channels * channel_size;
  for (uint at = 0; at < size; ++at) {
    words[at / channel_size] |= (uint)bytes[get_global_id(0) * size + at] << (at % channel_size * 8);
  }
  write_imageui(image, place(x, y, width), (uint4)(words[0], words[1], words[2], words[3]));
}
