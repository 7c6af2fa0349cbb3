// Ways for a kernel to reach memory, each with a result that the host can check.

// Writes one word in each of the first `pages` pages: a use of the whole buffer that even a simulator does quickly.
kernel void mark_pages(global uint* data, uint pages, uint mark) {
  const size_t page = get_global_id(0);
  if (page < pages) data[page * 1024] = mark;
}

// Copies `size` bytes from `offset` on to the start of another buffer.
kernel void gather(global const uchar* source, ulong offset, ulong size, global uchar* target) {
  if (get_global_id(0) < size) target[get_global_id(0)] = source[offset + get_global_id(0)];
}

// Each work-item loads `loads` vectors. Groups of `lanes` work-items take turns, so with one lane each has a run of
// its own, and with many the neighbours load adjacent vectors.
static uint sum_of(global const uint4* data, uint loads, uint lanes) {
  const uint item = (uint)get_global_id(0);
  global const uint4* next = data + (size_t)(item / lanes) * lanes * loads + item % lanes;
  uint4 sum = 0;
  for (uint load = 0; load < loads; ++load, next += lanes) sum += *next;
  return sum.x + sum.y + sum.z + sum.w;
}

kernel void sum_loads(global const uint4* data, uint items, uint loads, uint lanes, uint salt, global uint* sums) {
  if (get_global_id(0) < items) sums[get_global_id(0)] = salt + sum_of(data, loads, lanes);
}

kernel void drop_loads(global const uint4* data, uint items, uint loads, uint lanes, uint salt, global uint* sums) {
  if (get_global_id(0) >= items) return;
  sum_of(data, loads, lanes);
  sums[get_global_id(0)] = salt;
}

#define FOUR_TIMES(step) step step step step

// Takes a time in proportion to `turns`. Each turn is long, since some drivers end a loop after 65535.
kernel void spin(global uint* result, uint turns) {
  if (get_global_id(0) != 0) return;
  uint state = turns;
  for (uint turn = 0; turn < turns; ++turn) {
    FOUR_TIMES(FOUR_TIMES(state = (state ^ (state >> 15)) * 0x9e3779b1u + 1;))
  }
  *result = state;
}

#ifdef PRIVATE_WORDS
// Makes `updates` updates to a private array, whatever its size.
kernel void churn_private(global uint* sums, uint updates, uint salt) {
  uint words[PRIVATE_WORDS];
  uint carry = (uint)get_global_id(0);
  for (uint word = 0; word < PRIVATE_WORDS; ++word) words[word] = word;
  for (uint pass = 0; pass < updates / PRIVATE_WORDS; ++pass) {
    for (uint word = 0; word < PRIVATE_WORDS; ++word) carry = words[word] += carry ^ pass;
  }
  sums[get_global_id(0)] = carry + salt;
}
#endif
