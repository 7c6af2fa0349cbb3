// A program of its own, for the one check that times a kernel's first launch.

kernel void store_mark(global uint* data, uint mark) {
  if (get_global_id(0) == 0) *data = mark;
}
