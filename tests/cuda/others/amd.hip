// HIP's operators on vectors, and the built-ins of AMD's compiler, against the definitions in AMD's manuals.
#include <hip/hip_runtime.h>

// A program's own operator is preferred.
__device__ int2 operator+(int2 a, int2 b) { return make_int2(a.x + b.x, 7); }

__global__ void test(unsigned *memory) {
  int t = threadIdx.x, lane = t % warpSize;
  float4 v = make_float4(1, 2, 3, t);
  v += 2 * v - v / 2.0f;
  v *= -make_float4(2, 2, 2, 2);
  assert(v == make_float4(-5, -10, -15, -5 * t) && v != v + 1);
  uint2 bits = (~make_uint2(1, t) << 4 & 0xff) | make_uint2(1, 0);
  assert(bits.x == 0xe1 && bits.y == (~t & 15) << 4 && (make_int2(1, 2) + make_int2(3, 4)).y == 7);

  assert(__builtin_amdgcn_readfirstlane(t) == t - lane && __builtin_amdgcn_ds_bpermute(4 * (lane ^ 1), t) == (t ^ 1));
  assert(__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)) == lane);
  assert(__builtin_amdgcn_perm(0x77665544, 0x33229100, 0x0d0c0805) == 0xff00ff55);
  assert(__builtin_amdgcn_sdot4(0x02ff, 0x0304, 0x7ffffffe, true) == 0x7fffffff && __builtin_amdgcn_fmed3f(t, 1, 5) == min(max(t, 1), 5));
  assert(__builtin_amdgcn_alignbit(1, 2, 4) == 0x10000000 && __bitextract_u32(0xabcd, 4, 8) == 0xbc);
  unsigned *own = memory + 64 * __builtin_amdgcn_workgroup_id_x() + __builtin_amdgcn_workitem_id_x();
  __builtin_nontemporal_store(t, own);
  assert(__builtin_nontemporal_load(own) == t);
}
