kernel void count_odd(global const int *in, global int *count) {
  if (in[get_global_id(0)] % 2)
    *count += 1;
}
