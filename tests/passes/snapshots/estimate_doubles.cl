kernel void k(global float *x) { x[0] = x[1] * 0.1; }
