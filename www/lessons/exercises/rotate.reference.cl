// The right output, from one work-item with plain loops.
kernel void reference(global int *data) {
  if (get_global_id(0) != 0)
    return;
  for (uint i = 0; i < get_global_size(0); i++) {
    if ((i + 1) % get_local_size(0) == 0)
      continue;
    int moved = data[i];
    data[i] = data[i + 1];
    data[i + 1] = moved;
  }
}
