// curand_kernel.h: the generators XORWOW, Philox and Sobol, with the states and the numbers of NVIDIA's.

struct curandStateXORWOW {
  unsigned d, v[5];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};
struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned STATE;
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};
typedef curandStateXORWOW curandStateXORWOW_t;
typedef curandStateXORWOW curandState_t;
typedef curandStateXORWOW curandState;
typedef curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;

// 160 bits: XORWOW's shift register, or a polynomial over GF(2).
struct __clscope_bits {
  unsigned words[5];
  void step() {
    unsigned oldest = words[0] ^ words[0] >> 2;
    words[0] = words[1], words[1] = words[2], words[2] = words[3], words[3] = words[4];
    words[4] ^= words[4] << 4 ^ oldest ^ oldest << 1;
  }
  bool shift_left() {
    bool lost = words[4] >> 31;
    for (int i = 4; i > 0; i--) words[i] = words[i] << 1 | words[i - 1] >> 31;
    return words[0] <<= 1, lost;
  }
  void add(const __clscope_bits &other) {
    words[0] ^= other.words[0], words[1] ^= other.words[1], words[2] ^= other.words[2];
    words[3] ^= other.words[3], words[4] ^= other.words[4];
  }
};

// A step is linear, so any number of steps is a polynomial in one step, modulo the step's characteristic polynomial. This
// takes `count` jumps. `powers` has the polynomials of 1, 2, 4 jumps and so on, and squaring gives those past the `known`.
void __clscope_jump(curandState *state, const __clscope_bits *powers, int known, unsigned long long count) {
  __clscope_bits jump, &bits = *(__clscope_bits *)state->v;
  for (int power = 0; count; power++, count >>= 1) {
    if (power < known) jump = powers[power];
    else {
      __clscope_bits root = jump, rest = jump;
      jump = {};
      #pragma unroll 1
      for (int i = 0; i < 160; i++) {
        if (jump.shift_left()) jump.add({{0x60001, 0x8610030, 0x62121, 0xf3c0035, 0xf0e}});
        if (rest.shift_left()) jump.add(root);
      }
    }
    if (count % 2 == 0) continue;
    __clscope_bits moved = {};
    #pragma unroll
    for (int word = 0; word < 5; word++) {
      #pragma unroll 1
      for (unsigned term = 1; term; term *= 2, bits.step()) if (jump.words[word] & term) moved.add(bits);
    }
    bits = moved;
  }
}
void skipahead(unsigned long long count, curandState *state) {
  const __clscope_bits step = {{2}};
  __clscope_jump(state, &step, 1, count), state->d += 362437 * (unsigned)count;
}
// Sequences are 2^67 steps apart.
void skipahead_sequence(unsigned long long count, curandState *state) {
  static const __clscope_bits powers[] = {
    {{0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}}, {{0x5f39c379, 0x95e20ba6, 0x20e9ff72, 0x1244ce5e, 0xe8fd228f}},
    {{0xa7474d19, 0x37c549e0, 0x140877d2, 0x24c43924, 0xcd52ebec}}, {{0xe0360ec5, 0xb1c96c24, 0xdbb91766, 0x666ff5dc, 0xf19a7e52}},
    {{0xfcc8f692, 0x35aa698a, 0x04ebbf85, 0x448304b0, 0x082f3fd5}}, {{0x48c289bd, 0xe851cf98, 0x845ad581, 0xfd70752a, 0x2c3e63f6}},
    {{0xe502f5b3, 0x77859d31, 0x97e1cbb3, 0xea09047a, 0x61d5f37e}}, {{0xb89326d0, 0x5a8655a9, 0xfb6e98f5, 0x02102162, 0x7e6fcf6f}},
    {{0xb3a15db4, 0xc6df3330, 0x1a8be751, 0xf1e4b221, 0x6bb61c05}}, {{0x133de1d0, 0x361e4422, 0xc6131fcf, 0xd9719f45, 0x9658a164}},
    {{0x19e2bee8, 0xf8974218, 0x4e65536a, 0xa2570336, 0xe9b88082}}, {{0x7863644b, 0x2a21ce84, 0x112e86f1, 0xed01ce0e, 0xba143e84}},
    {{0x0e2cae2e, 0xd1011279, 0x58923768, 0x2bf650ba, 0xc985bcda}}, {{0x213a286a, 0x6596b510, 0x6fc10eae, 0x38a13547, 0x11c7749e}},
    {{0x146281e7, 0xa45b4452, 0xafa8c695, 0x74a0ac94, 0x4b250e0a}}, {{0x2306bc52, 0x790f3b4c, 0x2fe473b9, 0xbc81d7c0, 0x093efe98}},
    {{0x89658c8b, 0xf3914315, 0xa73fe84b, 0x3c5fadb6, 0xadba8dd6}}, {{0x09e49814, 0x09caf5ed, 0x6b2460d9, 0x1b9981c1, 0x2d1fefc3}},
    {{0x82161afc, 0x9bb13c55, 0xfd20d7fb, 0x306d90b9, 0x92bf386f}}, {{0x96d32350, 0x0e081864, 0x69faa798, 0xe7faecf5, 0xf1f951be}},
  };
  __clscope_jump(state, powers, 20, count);
}
void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset, curandState *state) {
  unsigned low = 1099087573u * ((unsigned)seed ^ 0xaad26b49), high = 2591861531u * ((unsigned)(seed >> 32) ^ 0xf7dcefdd);
  curandState start = {6615241 + low + high, {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
  skipahead_sequence(sequence, &start), skipahead(offset, &start);
  *state = start;
}
unsigned curand(curandState *state) { return ((__clscope_bits *)state->v)->step(), state->v[4] + (state->d += 362437); }

// Adds to the two halves of the counter, and enciphers it.
void __clscope_count(curandStatePhilox4_32_10 *state, unsigned long long low, unsigned long long high) {
  uint4 block = state->ctr;
  unsigned long long sum = ((unsigned long long)block.y << 32 | block.x) + low;
  high += ((unsigned long long)block.w << 32 | block.z) + (sum < low);
  state->ctr = block = make_uint4(sum, sum >> 32, high, high >> 32);
  #pragma unroll
  for (unsigned round = 0; round < 10; round++) {
    block = {__umulhi(block.z, 0xcd9e8d57) ^ block.y ^ (state->key.x + round * 0x9e3779b9), block.z * 0xcd9e8d57,
      __umulhi(block.x, 0xd2511f53) ^ block.w ^ (state->key.y + round * 0xbb67ae85), block.x * 0xd2511f53};
  }
  state->output = block;
}
void skipahead(unsigned long long count, curandStatePhilox4_32_10 *state) {
  unsigned place = state->STATE + count % 4;
  __clscope_count(state, count / 4 + place / 4, 0), state->STATE = place % 4;
}
void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10 *state) { __clscope_count(state, 0, count); }
void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset, curandStatePhilox4_32_10 *state) {
  *state = {{}, {}, make_uint2(seed, seed >> 32), (unsigned)offset % 4};
  __clscope_count(state, offset / 4, sequence);
}
unsigned curand(curandStatePhilox4_32_10 *state) {
  unsigned place = state->STATE;
  uint4 block = state->output;
  if (!(state->STATE = (place + 1) % 4)) __clscope_count(state, 1, 0);
  return place & 2 ? (place & 1 ? block.w : block.z) : place & 1 ? block.y : block.x;
}
uint4 curand4(curandStatePhilox4_32_10 *state) {
  uint4 old = state->output, &next = state->output;
  __clscope_count(state, 1, 0);
  if (state->STATE & 2) return state->STATE & 1 ? uint4{old.w, next.x, next.y, next.z} : uint4{old.z, old.w, next.x, next.y};
  return state->STATE & 1 ? uint4{old.y, old.z, old.w, next.x} : old;
}

float __clscope_uniform(unsigned bits) { return bits * 0x1p-32f + 0x1p-33f; }
double __clscope_uniform(unsigned low, unsigned high) { return (low ^ (unsigned long long)high << 21) * 0x1p-53 + 0x1p-54; }
float2 __clscope_normals(unsigned size, unsigned turn) {
  float radius = sqrtf(-2 * logf(__clscope_uniform(size))), angle = fmaf(turn, 6.2831855f * 0x1p-32f, 6.2831855f * 0x1p-33f);
  return {__sinf(angle) * radius, __cosf(angle) * radius};
}
double2 __clscope_normals(uint4 bits) {
  double radius = sqrt(-2 * log(__clscope_uniform(bits.x, bits.y))), angle = 2 * __clscope_uniform(bits.z, bits.w);
  return {sinpi(angle) * radius, cospi(angle) * radius};
}
double curand_uniform_double(curandState *state) {
  unsigned low = curand(state);
  return __clscope_uniform(low, curand(state));
}
double2 curand_normal2_double(curandState *state) {
  unsigned a = curand(state), b = curand(state), c = curand(state);
  return __clscope_normals(uint4{a, b, c, curand(state)});
}
double2 curand_normal2_double(curandStatePhilox4_32_10 *state) { return __clscope_normals(curand4(state)); }
double curand_uniform_double(curandStatePhilox4_32_10 *state) { return (curand(state) + 1.0) * 0x1p-32; }
double2 curand_uniform2_double(curandStatePhilox4_32_10 *state) {
  uint4 bits = curand4(state);
  return {__clscope_uniform(bits.x, bits.y), __clscope_uniform(bits.z, bits.w)};
}
float4 curand_uniform4(curandStatePhilox4_32_10 *state) {
  uint4 bits = curand4(state);
  return {__clscope_uniform(bits.x), __clscope_uniform(bits.y), __clscope_uniform(bits.z), __clscope_uniform(bits.w)};
}
float4 curand_normal4(curandStatePhilox4_32_10 *state) {
  uint4 bits = curand4(state);
  float2 low = __clscope_normals(bits.x, bits.y), high = __clscope_normals(bits.z, bits.w);
  return {low.x, low.y, high.x, high.y};
}

@for G = curandState curandStatePhilox4_32_10
float curand_uniform($G *state) { return __clscope_uniform(curand(state)); }
float2 curand_normal2($G *state) {
  unsigned size = curand(state);
  return __clscope_normals(size, curand(state));
}

// Normal numbers come in pairs, and the state keeps the second. Its flag says for which function.
@for G = curandState curandStatePhilox4_32_10
@for T,S = float, | double,_double
@for F,K,P,E = normal,1,, | log_normal,2,\, $T mean\, $T deviation,pair = {exp(mean + deviation * pair.x)\, exp(mean + deviation * pair.y)};
$T curand_$F$S($G *state$P) {
  if (state->boxmuller_flag$S == $K) return state->boxmuller_flag$S = 0, state->boxmuller_extra$S;
  $T2 pair = curand_normal2$S(state);
  $E
  return state->boxmuller_flag$S = $K, state->boxmuller_extra$S = pair.y, pair.x;
}

// `E` makes a double of the `bits`.
@for B,T,E = 32,unsigned,(bits + 1.0) * 0x1p-32 | 64,unsigned long long,(bits >> 11) * 0x1p-53 + 0x1p-54
struct curandStateSobol$B { $T i, x, c, direction_vectors[$B]; };
typedef curandStateSobol$B curandStateSobol$B_t;
using curandDirectionVectors$B_t = $T[$B];
void skipahead($T count, curandStateSobol$B *state) {
  state->i += count, state->x = state->c;
  for (int bit = 0; bit < $B; bit++) state->x ^= (state->i ^ state->i >> 1) >> bit & 1 ? state->direction_vectors[bit] : 0;
}
void curand_init(const $T *directions, $T offset, curandStateSobol$B *state) {
  for (int bit = 0; bit < $B; bit++) state->direction_vectors[bit] = directions[bit];
  state->i = state->c = 0, skipahead(offset, state);
}
$T curand(curandStateSobol$B *state) {
  $T bits = state->x;
  return state->x ^= state->direction_vectors[min((int)__ocl_ctz(++state->i), $B - 1)], bits;
}
float curand_uniform(curandStateSobol$B *state) { return __clscope_uniform(curand(state) >> ($B - 32)); }
double curand_uniform_double(curandStateSobol$B *state) {
  $T bits = curand(state);
  return $E;
}
