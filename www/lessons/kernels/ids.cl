kernel void ids(global uint *places, global uint *groups) {
  uint i = get_global_id(0);
  places[i] = get_local_id(0);
  groups[i] = get_group_id(0);
}
