// Moves the pixels of a region of a 2D image with unsigned channels to or from a buffer, four words a pixel.

static int2 place(uint x, uint y, uint width) {
  return (int2)(x + get_global_id(0) % width, y + get_global_id(0) / width);
}

kernel void read_pixels(read_only image2d_t image, global uint4* pixels, uint x, uint y, uint width, uint count) {
  const sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
  if (get_global_id(0) < count) pixels[get_global_id(0)] = read_imageui(image, exact, place(x, y, width));
}

kernel void write_pixels(write_only image2d_t image, global const uint4* pixels, uint x, uint y, uint width,
                         uint count) {
  if (get_global_id(0) < count) write_imageui(image, place(x, y, width), pixels[get_global_id(0)]);
}
