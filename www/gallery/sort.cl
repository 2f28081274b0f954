#define GROUP 64

// A bitonic network sorts each work-group's keys. The comparisons are the
// same whatever the data, which is what a GPU likes.
__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void sort(global float *keys) {
  local float row[GROUP];
  uint me = get_local_id(0);
  row[me] = keys[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint run = 2; run <= GROUP; run *= 2) {
    for (uint gap = run / 2; gap > 0; gap /= 2) {
      uint partner = me ^ gap;
      if (partner > me) {
        float low = min(row[me], row[partner]);
        float high = max(row[me], row[partner]);
        bool rising = (me & run) == 0;
        row[me] = rising ? low : high;
        row[partner] = rising ? high : low;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  keys[get_global_id(0)] = row[me];
}
