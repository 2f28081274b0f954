kernel void k(global const int *in, global int *p) {
  for (int i = 0; i < *p; i++) *p -= in[3];
}
