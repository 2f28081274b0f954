// FNV-1a over the words of each column.
kernel void fnv(global const uint *in, global ulong *out, uint rows) {
  ulong hash = 0xcbf29ce484222325UL;
  for (uint row = 0; row < rows; row++) hash = (hash ^ in[row * get_global_size(0) + get_global_id(0)]) * 0x100000001b3UL;
  out[get_global_id(0)] = hash;
}

// Counts the points of a PCG generator that fall within a quarter circle.
kernel void pcg_darts(global uint *hits, uint throws) {
  ulong state = get_global_id(0);
  uint inside = 0;
  for (uint i = 0; i < throws; i++) {
    state = state * 6364136223846793005UL + 1442695040888963407UL;
    uint bits = rotate((uint)(((state >> 18) ^ state) >> 27), -(uint)(state >> 59)), x = bits >> 17, y = bits & 0x7fff;
    inside += x * x + y * y < 1 << 30;
  }
  hits[get_global_id(0)] = inside;
}

// Squares again and again in Montgomery's form. `inverse` is that of the modulus, modulo 2³².
kernel void montgomery(global const uint *in, global uint *out, uint modulus, uint inverse) {
  uint x = in[get_global_id(0)];
  for (int i = 0; i < 32; i++) {
    ulong square = (ulong)x * x, multiple = (ulong)((uint)square * inverse) * modulus;
    uint high = square >> 32, less = multiple >> 32;
    x = high < less ? high - less + modulus : high - less;
  }
  out[get_global_id(0)] = x;
}

// MurmurHash3's last step, as a hash table uses it.
kernel void buckets(global const ulong *keys, global uint *out, uint mask) {
  ulong x = keys[get_global_id(0)];
  x = (x ^ (x >> 33)) * 0xff51afd7ed558ccdUL;
  x = (x ^ (x >> 33)) * 0xc4ceb9fe1a85ec53UL;
  out[get_global_id(0)] = (x ^ (x >> 33)) & mask;
}
