// Reads or writes the first `count` pixels of a 2D image that has one row, as colours of each of the three types.

#define COLORS(type, suffix)                                                                      \
  kernel void read_##suffix(read_only image2d_t image, global type* colors, uint count) {         \
    const int x = get_global_id(0);                                                               \
    if (x < count) colors[x] = read_image##suffix(image, (int2)(x, 0));                           \
  }                                                                                               \
  kernel void write_##suffix(write_only image2d_t image, global const type* colors, uint count) { \
    const int x = get_global_id(0);                                                               \
    if (x < count) write_image##suffix(image, (int2)(x, 0), colors[x]);                           \
  }

COLORS(float4, f)
COLORS(int4, i)
COLORS(uint4, ui)
