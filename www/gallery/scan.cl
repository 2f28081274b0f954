#define GROUP 64

// Running totals within each work-group. Each step reads one row
// and writes the other, so one barrier a step is enough.
__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void scan(global const float *in, global float *out) {
  local float rows[2][GROUP];
  uint me = get_local_id(0), from = 0;
  rows[from][me] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint reach = 1; reach < GROUP; reach *= 2) {
    float left = me >= reach ? rows[from][me - reach] : 0.0f;
    rows[1 - from][me] = rows[from][me] + left;
    from = 1 - from;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = rows[from][me];
}
