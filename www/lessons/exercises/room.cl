#define GROUP 64
#define ROOM 8192 // Enough for any work-group, to be on the safe side.

// Replaces each value with its difference from the next in its work-group.
kernel void differences(global float *data) {
  local float row[ROOM];
  uint i = get_global_id(0);
  uint me = get_local_id(0);
  row[me] = data[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[i] = row[(me + 1) % GROUP] - row[me];
}
