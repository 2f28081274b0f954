kernel void k(global int *out, int n) {
  if (n) goto inside;
  again: out[0] = 1;
  inside: if (out[1]) goto again;
}
