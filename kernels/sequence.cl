// Writes the first `size` bytes of pattern `seed`.
kernel void sequence_stamp(global uchar* target, uint offset, uint size, uint seed) {
  const uint i = get_global_id(0);
  const uint counter = i / 4 * 0x9e3779b1u + (seed / 128 + 1) * 0x85ebca6bu;
  const uint word = ((counter ^ (counter >> 15)) | 0x01010101u) ^ (seed % 128 * 0x02020202u);
  if (i < size) target[offset + i] = (uchar)(word >> (i % 4 * 8));
}

// Copies bytes, adding 1 to each. Source and target may be the same bytes.
kernel void sequence_increment(global uchar* target, uint offset, uint size, global const uchar* source, uint from) {
  const uint i = get_global_id(0);
  if (i < size) target[offset + i] = source[from + i] + 1;
}
