kernel void k(global short *out) { out[get_global_id(0)] = 1; }
