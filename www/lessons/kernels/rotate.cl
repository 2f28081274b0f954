kernel void turn(global int *data) {
  local int row[8];
  uint me = get_local_id(0);
  row[me] = data[get_global_id(0)];
  // Wait for the others, then read your neighbour's value.
  data[get_global_id(0)] = row[me];
}
