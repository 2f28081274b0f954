#define SIDE 32

// Each work-group sums the rows of one square of SIDE by SIDE values.
kernel void row_sums(global const int *in, global int *out) {
  local int square[SIDE][SIDE];
  uint me = get_local_id(0);
  uint first = get_group_id(0) * SIDE;
  for (uint row = 0; row < SIDE; row++) {
    square[row][me] = in[(first + row) * SIDE + me];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  int sum = 0;
  for (uint column = 0; column < SIDE; column++) {
    sum += square[me][column];
  }
  out[first + me] = sum;
}
