// The right output, from one work-item with plain loops.
kernel void reference(global uint *data) {
  if (get_global_id(0) != 0)
    return;
  for (uint i = 0; i < get_global_size(0); i++)
    for (uint k = 0; k < 16; k++)
      data[i] = i % 2 ? (data[i] * data[i] + k) % 997 : (data[i] * 5 + 1) % 1009;
}
