// Should reverse each work-group's values, and on some GPUs it seems to.
// Check it, and add the one line that is missing.
kernel void reverse(global const int *in, global int *out) {
  local int row[64];
  uint me = get_local_id(0);
  row[me] = in[get_global_id(0)];
  out[get_global_id(0)] = row[63 - me];
}
