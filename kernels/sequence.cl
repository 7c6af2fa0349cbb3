// Writes the first `size` bytes of pattern `seed`.
kernel void sequence_stamp(global uchar* target, uint offset, uint size, uint seed) {
  const uint i = get_global_id(0);
  uint word = (i / 4 + seed * 0x9e3779b9u) * 0x85ebca6bu;
  word ^= word >> 15;
  if (i < size) target[offset + i] = (uchar)(word >> (i % 4 * 8));
}

// Copies bytes, adding 1 to each. Source and target may be the same bytes.
kernel void sequence_increment(global uchar* target, uint offset, uint size, global const uchar* source, uint from) {
  const uint i = get_global_id(0);
  if (i < size) target[offset + i] = source[from + i] + 1;
}
