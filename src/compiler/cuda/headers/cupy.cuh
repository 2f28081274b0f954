// cupy/complex.cuh.

using thrust::complex;
