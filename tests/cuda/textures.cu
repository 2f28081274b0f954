// Reads a texture at given coordinates. `scripts/corpus-nvcc.ts` compares each kernel with a GPU, in many modes.

#define SAMPLE(NAME, TYPE, READ)                                                      \
  extern "C" __global__ void NAME(cudaTextureObject_t texture, const float3 *at, TYPE *out) { \
    int i = blockIdx.x * blockDim.x + threadIdx.x;                                    \
    float x = at[i].x, y = at[i].y, z = at[i].z;                                      \
    out[i] = READ;                                                                    \
  }

SAMPLE(line, float, tex1D<float>(texture, x))
SAMPLE(plane, float, tex2D<float>(texture, x, y))
SAMPLE(volume, float, tex3D<float>(texture, x, y, z))
SAMPLE(layered_line, float, tex1DLayered<float>(texture, x, (int)y))
SAMPLE(layered_plane, float, tex2DLayered<float>(texture, x, y, (int)z))
SAMPLE(colours, float4, tex2D<float4>(texture, x, y))
SAMPLE(integers, short2, tex2D<short2>(texture, x, y))
SAMPLE(fetch, int, tex1Dfetch<int>(texture, (int)x))
