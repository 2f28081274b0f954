#define GROUP 64

// Should reverse each work-group's values, and on some GPUs it seems to.
kernel void reverse(global const int *in, global int *out) {
  local int row[GROUP];
  uint i = get_global_id(0);
  uint me = get_local_id(0);
  row[me] = in[i];
  out[i] = row[GROUP - 1 - me];
}
