__global__ void k(float *sum, float term) { atomicAdd(sum, term); }
