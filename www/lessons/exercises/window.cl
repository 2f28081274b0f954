#define GROUP 64
#define WIDTH 16

// out[i] is the sum of the WIDTH values from in[i] on. The input has
// WIDTH more elements than there are work-items.
kernel void window(global const int *in, global int *out) {
  local int tile[GROUP + WIDTH];
  uint i = get_global_id(0);
  uint me = get_local_id(0);
  int sum = 0;
  for (uint k = 0; k < WIDTH; k++) {
    sum += in[i + k];
  }
  out[i] = sum;
}
