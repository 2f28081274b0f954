kernel void number(global uint *ids) {
  // Use get_group_id(0), get_local_size(0) and get_local_id(0).
  uint id = get_local_id(0);
  ids[id] = id;
}
