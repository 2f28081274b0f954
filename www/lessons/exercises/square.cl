kernel void square(global int *x) {
  uint i = get_global_id(0);
  // Replace element i of x with its square.
}
