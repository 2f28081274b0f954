// The right output, from one work-item with plain loops.
kernel void reference(global uint *tickets) {
  if (get_global_id(0) != 0)
    return;
  uint size = get_local_size(0);
  for (uint i = 0; i < get_global_size(0); i++)
    tickets[i] = i / size * 100 + i % size;
}
