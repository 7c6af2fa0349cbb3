// Swaps the bytes of a buffer with those behind a pointer: one that is an argument, or an address in a table.

kernel void swap_bytes(global uchar* there, global uchar* here, uint size) {
  const size_t at = get_global_id(0);
  if (at >= size) return;
  const uchar byte = there[at];
  there[at] = here[at];
  here[at] = byte;
}

kernel void swap_through(global const ulong* table, global uchar* here, uint size) {
  swap_bytes((global uchar*)(uintptr_t)table[0], here, size);
}
