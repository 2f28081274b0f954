kernel void k(global int *p) {
  for (uint i = get_local_id(0); i < 128; i += 64) p[i] = 1;
}
