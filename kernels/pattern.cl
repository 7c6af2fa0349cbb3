// The device's side of harness/model/pattern.hpp. Each work-item takes one aligned block of 64 bytes,
// or the part of it that lies in [begin, end).

#define BLOCK 64
#define STEP 0x9e3779b1u
#define SCRAMBLE(counter, mask) ((((counter) ^ ((counter) >> 15)) | 0x01010101u) ^ (mask))

static ulong block_start(ulong begin) { return (begin / BLOCK + get_global_id(0)) * BLOCK; }

static bool is_whole(ulong start, ulong begin, ulong end) { return start >= begin && start + BLOCK <= end; }

static uchar pattern_byte(ulong at, uint stream, uint mask) {
  const uint counter = (uint)(at / 4) * STEP + stream;
  return (uchar)(SCRAMBLE(counter, mask) >> (at % 4 * 8));
}

static uint4 pattern_words(ulong at, uint stream, uint mask) {
  const uint4 counters = ((uint4)(0, 1, 2, 3) + (uint)(at / 4)) * STEP + stream;
  return SCRAMBLE(counters, mask);
}

kernel void write_pattern(global uchar* data, ulong begin, ulong end, uint stream, uint mask) {
  const ulong start = block_start(begin);
  if (is_whole(start, begin, end)) {
    for (int part = 0; part < BLOCK; part += 16) {
      *(global uint4*)(data + start + part) = pattern_words(start + part, stream, mask);
    }
  } else {
    for (ulong at = max(start, begin); at < min(start + BLOCK, end); ++at) data[at] = pattern_byte(at, stream, mask);
  }
}

// Counts the blocks that differ from the pattern.
kernel void check_pattern(global const uchar* data, ulong begin, ulong end, uint stream, uint mask, global uint* bad) {
  const ulong start = block_start(begin);
  uint4 difference = 0;
  if (is_whole(start, begin, end)) {
    for (int part = 0; part < BLOCK; part += 16) {
      difference |= *(global const uint4*)(data + start + part) ^ pattern_words(start + part, stream, mask);
    }
  } else {
    for (ulong at = max(start, begin); at < min(start + BLOCK, end); ++at) {
      difference.x |= data[at] ^ pattern_byte(at, stream, mask);
    }
  }
  if ((difference.x | difference.y | difference.z | difference.w) != 0) atomic_inc(bad);
}

// Copies [begin, end) to the same place in another buffer.
kernel void copy_range(global const uchar* source, ulong begin, ulong end, global uchar* target) {
  const ulong start = block_start(begin);
  if (is_whole(start, begin, end)) {
    for (int part = 0; part < BLOCK; part += 16) {
      *(global uint4*)(target + start + part) = *(global const uint4*)(source + start + part);
    }
  } else {
    for (ulong at = max(start, begin); at < min(start + BLOCK, end); ++at) target[at] = source[at];
  }
}

// Neighbours take adjacent vectors, so that a GPU sends whole packets over its link.
kernel void copy_vectors(global const uint4* source, global uint4* target, uint to, uint count) {
  const size_t item = get_global_id(0);
  if (item < count) target[to + item] = source[item];
}
