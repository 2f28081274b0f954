kernel void k(global int *out, int n) { *out = get_local_id(0) / n; }
