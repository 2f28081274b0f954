kernel void hash(global const ulong *in, global ulong *out, uint rounds) {
  ulong x = in[get_global_id(0)];
  for (uint i = 0; i < rounds; i++) {
    x += 0x9e3779b97f4a7c15UL;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9UL;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebUL;
    x ^= x >> 31;
  }
  out[get_global_id(0)] = x;
}
