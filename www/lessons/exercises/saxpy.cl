// y = a * x + y, for the first n elements.
kernel void saxpy(global const float *x, global float *y, float a,
                  uint n) {
  uint i = get_global_id(0);
  // Your code goes here.
}
