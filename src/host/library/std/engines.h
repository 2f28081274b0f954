// The engines of `<random>`, whose numbers the standard fixes.

@in std

class seed_seq {
  vector<uint32_t> seeds_;

 public:
  seed_seq() {}
  template <class T> seed_seq(initializer_list<T> seeds) : seeds_(seeds.begin(), seeds.end()) {}
  template <class It> seed_seq(It first, It last) : seeds_(first, last) {}

  template <class It> void generate(It first, It last) const {
    size_t n = last - first, given = seeds_.size(), rounds = given + 1 > n ? given + 1 : n;
    if (n == 0) return;
    size_t gap = n >= 623 ? 11 : n >= 68 ? 7 : n >= 39 ? 5 : n >= 7 ? 3 : (n - 1) / 2;
    size_t near = (n - gap) / 2, far = near + gap;
    auto word = [&](size_t k) { return (uint32_t)first[k % n]; };
    auto mix = [](uint32_t x) { return x ^ x >> 27; };
    std::fill(first, last, 0x8b8b8b8bu);
    for (size_t k = 0; k < rounds; k++) {
      uint32_t a = 1664525 * mix(word(k) ^ word(k + near) ^ word(k + n - 1));
      uint32_t b = a + (k == 0 ? given : k % n + (k <= given ? seeds_[k - 1] : 0));
      first[(k + near) % n] = word(k + near) + a, first[(k + far) % n] = word(k + far) + b, first[k % n] = b;
    }
    for (size_t k = rounds; k < rounds + n; k++) {
      uint32_t a = 1566083941 * mix(word(k) + word(k + near) + word(k + n - 1)), b = a - k % n;
      first[(k + near) % n] = word(k + near) ^ a, first[(k + far) % n] = word(k + far) ^ b, first[k % n] = b;
    }
  }
};

// Park and Miller's generator, modulo 2^31 - 1.
@for N,A = minstd_rand0,16807 | minstd_rand,48271
class $N {
  unsigned long state_;

 public:
  typedef unsigned long result_type;
  static constexpr result_type default_seed = 1;

  $N() { seed(); }
  explicit $N(result_type value) { seed(value); }
  explicit $N(const seed_seq &seeds) { seed(seeds); }
  void seed(result_type value = default_seed) { state_ = value % INT_MAX ? value % INT_MAX : 1; }
  void seed(const seed_seq &seeds) {
    uint32_t words[4];
    seeds.generate(words, words + 4), seed(words[3]);
  }

  static constexpr result_type min() { return 1; }
  static constexpr result_type max() { return INT_MAX - 1; }
  result_type operator()() { return state_ = state_ * $A % INT_MAX; }
  void discard(unsigned long long steps) {
    while (steps--) (*this)();
  }
};

typedef minstd_rand0 default_random_engine;

// The Mersenne Twister. `W` is the type of a word, `L` the words of its state, `M` the distance of the word that a step
// mixes in, `A` the twist, and `F` the factor that spreads a seed. The rest temper the output.
@for N,W,L,M,A,F,U,D,S,B,T,C,Z = mt19937,uint32_t,624,397,0x9908b0df,1812433253,
    11,0xffffffff,7,0x9d2c5680,15,0xefc60000,18
  | mt19937_64,uint64_t,312,156,0xb5026f5aa96619e9,6364136223846793005,
    29,0x5555555555555555,17,0x71d67fffeda60000,37,0xfff7eee000000000,43
class $N {
  $W state_[$L];
  unsigned next_;

 public:
  typedef unsigned long result_type;
  static constexpr result_type default_seed = 5489;
  static constexpr size_t state_size = $L;

  $N() { seed(); }
  explicit $N(result_type value) { seed(value); }
  explicit $N(const seed_seq &seeds) { seed(seeds); }
  void seed(result_type value = default_seed) {
    state_[next_ = 0] = value;
    for (unsigned i = 1; i < $L; i++) state_[i] = $F * (state_[i - 1] ^ state_[i - 1] >> (8 * sizeof($W) - 2)) + i;
  }
  void seed(const seed_seq &seeds) {
    uint32_t words[sizeof state_ / 4];
    seeds.generate(words, words + sizeof state_ / 4);
    __clscope_copy(state_, words, sizeof state_), next_ = 0;
  }

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ($W)-1; }
  result_type operator()() {
    unsigned at = next_;
    next_ = at == $L - 1 ? 0 : at + 1;
    $W joined = (state_[at] & ~($W)INT_MAX) | (state_[next_] & INT_MAX);
    $W x = state_[at] = state_[(at + $M) % $L] ^ joined >> 1 ^ (-(joined & 1) & $A);
    x ^= x >> $U & $D;
    x ^= x << $S & $B;
    x ^= x << $T & $C;
    return x ^ x >> $Z;
  }
  void discard(unsigned long long steps) {
    while (steps--) (*this)();
  }
};

// It has no entropy, so that a program does the same each time that it is run or checked.
struct random_device {
  typedef unsigned result_type;

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT_MAX; }
  double entropy() const { return 0; }
  result_type operator()() {
    static mt19937 source;
    return source();
  }
};
