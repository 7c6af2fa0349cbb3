// Keeps one work-item busy for a chosen time, and touches almost no memory.
kernel void spin(global uint* result, uint value, uint rounds) {
  if (get_global_id(0) != 0) return;
  for (uint round = 0; round < rounds; ++round) value = (value ^ (value >> 7)) * 0x9e3779b1u + round;
  *result = value;
}
