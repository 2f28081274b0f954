kernel void add(global const int *a, global const int *b,
                global int *out) {
  uint i = get_global_id(0);
  int sum = a[i] + b[i];
  out[i] = sum;
}
