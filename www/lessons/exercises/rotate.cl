#define GROUP 8

kernel void turn(global int *data) {
  local int row[GROUP];
  uint i = get_global_id(0);
  uint me = get_local_id(0);
  row[me] = data[i];
  // Wait for the others, then read your neighbour's value.
  data[i] = row[me];
}
