#define GROUP 256

// out[group] is the largest of that work-group's values. Only the
// first n values count, and every work-group has at least one.
kernel void largest(global const int *in, global int *out, uint n) {
  local int best[GROUP];
  uint i = get_global_id(0);
  uint me = get_local_id(0);
  uint group = get_group_id(0);
  // Your code goes here.
}
