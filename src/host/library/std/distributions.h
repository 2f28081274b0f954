// The distributions of `<random>`, and `shuffle`. The standard leaves their methods open. These use the published ones
// that libstdc++ uses, and draw from the engine in the same order, so they give the same numbers.

@in std

// How many values of an engine a float of `bits` bits takes. `span` is the engine's `max() - min()`.
constexpr int __draws_for(int bits, unsigned long span) {
  int bits_of_a_draw = span == ULONG_MAX ? 64 : 0;
  for (unsigned long values = span + 1; values > 1; values /= 2) bits_of_a_draw++;
  return bits <= bits_of_a_draw ? 1 : (bits + bits_of_a_draw - 1) / bits_of_a_draw;
}
template <class T, size_t Bits = 64, class Engine> T generate_canonical(Engine &engine) {
  constexpr unsigned long span = Engine::max() - Engine::min();
  constexpr int draws = __draws_for(Bits < numeric_limits<T>::digits ? Bits : numeric_limits<T>::digits, span);
  T sum = 0, scale = 1;
  for (int i = 0; i < draws; i++) sum += T(engine() - Engine::min()) * scale, scale *= span + 1.0;
  return sum < scale ? sum / scale : 1 - numeric_limits<T>::epsilon() / 2;
}

// The upper half of a product of 128 bits.
unsigned long __high_product(unsigned long a, unsigned long b) {
  unsigned long middle = (a >> 32) * (unsigned)b + ((unsigned long)(unsigned)a * (unsigned)b >> 32);
  return (a >> 32) * (b >> 32) + (middle >> 32) + (((b >> 32) * (unsigned)a + (unsigned)middle) >> 32);
}

// A number from 0 to `greatest`, with no bias.
template <class Engine> unsigned long __draw_up_to(Engine &engine, unsigned long greatest) {
  constexpr unsigned long span = Engine::max() - Engine::min();
  if (greatest == span) return engine() - Engine::min();
  for (unsigned long values = greatest + 1;;) {
    if (greatest > span) {
      unsigned long high = (span + 1) * std::__draw_up_to(engine, greatest / (span + 1 ? span + 1 : 1));
      unsigned long result = high + (engine() - Engine::min());
      if (result >= high && result <= greatest) return result;
    } else if constexpr (span == UINT_MAX || span == ULONG_MAX) {
      // Lemire's method: the high half of a product, unless the low half falls among the spare values.
      unsigned long drawn = engine() - Engine::min(), low = drawn * values & span;
      if (low >= values || low >= (span - greatest) % values)
        return span == UINT_MAX ? drawn * values >> 32 : __high_product(drawn, values);
    } else {
      unsigned long result = (engine() - Engine::min()) / (span / values);
      if (result < values) return result;
    }
  }
}

template <class It, class Engine> void shuffle(It first, It last, Engine &&engine) {
  unsigned long length = last - first, span = engine.max() - engine.min();
  // If the engine's range allows, one draw places two elements.
  bool draws_twos = length > 0 && span / length >= length;
  for (unsigned long i = 1; i < length; i++) {
    if (draws_twos && (length - i) % 2 == 0) {
      unsigned long both = std::__draw_up_to(engine, (i + 1) * (i + 2) - 1);
      std::iter_swap(first + i, first + both / (i + 2));
      std::iter_swap(first + (i + 1), first + both % (i + 2));
      i++;
    } else {
      std::iter_swap(first + i, first + std::__draw_up_to(engine, i));
    }
  }
}

// `D` is the type by default, `G` the upper limit by default, and `E` a draw.
@for N,D,G,E = uniform_int_distribution,int,numeric_limits<T>::max(),
  low_ + std::__draw_up_to(engine\, (unsigned long)high_ - low_)
  | uniform_real_distribution,double,1,std::generate_canonical<T>(engine) * (high_ - low_) + low_
template <class T = $D> class $N {
  T low_, high_;

 public:
  typedef T result_type;
  typedef $N param_type;

  $N() : low_(0), high_($G) {}
  explicit $N(T low, T high = $G) : low_(low), high_(high) {}
  T a() const { return low_; }
  T b() const { return high_; }
  T min() const { return low_; }
  T max() const { return high_; }
  void reset() {}
  void param(const param_type &limits) { *this = limits; }
  template <class Engine> T operator()(Engine &engine) const { return $E; }
  template <class Engine> T operator()(Engine &engine, const param_type &limits) const { return limits(engine); }
};

class bernoulli_distribution {
  double chance_;

 public:
  typedef bool result_type;

  explicit bernoulli_distribution(double chance = 0.5) : chance_(chance) {}
  double p() const { return chance_; }
  template <class Engine> bool operator()(Engine &engine) const {
    return std::generate_canonical<double>(engine) < chance_;
  }
};

// Marsaglia's polar method, which gives two values at a time.
template <class T = double> class normal_distribution {
  T mean_, deviation_, spare_ = 0;
  bool has_spare_ = false;

 public:
  typedef T result_type;

  normal_distribution() : mean_(0), deviation_(1) {}
  explicit normal_distribution(T mean, T deviation = 1) : mean_(mean), deviation_(deviation) {}
  T mean() const { return mean_; }
  T stddev() const { return deviation_; }
  void reset() { has_spare_ = false; }
  template <class Engine> T operator()(Engine &engine) {
    if (std::exchange(has_spare_, !has_spare_)) return spare_ * deviation_ + mean_;
    for (;;) {
      T x = 2 * std::generate_canonical<T>(engine) - 1, y = 2 * std::generate_canonical<T>(engine) - 1;
      T square = x * x + y * y;
      if (square > 1 || square == 0) continue;
      T scale = ::sqrt(-2 * ::log(square) / square);
      spare_ = x * scale;
      return y * scale * deviation_ + mean_;
    }
  }
};

template <class T = double> class lognormal_distribution {
  normal_distribution<T> normal_;

 public:
  typedef T result_type;

  explicit lognormal_distribution(T mean = 0, T deviation = 1) : normal_(mean, deviation) {}
  template <class Engine> T operator()(Engine &engine) { return ::exp(normal_(engine)); }
};

template <class T = double> class exponential_distribution {
  T rate_;

 public:
  typedef T result_type;

  explicit exponential_distribution(T rate = 1) : rate_(rate) {}
  T lambda() const { return rate_; }
  template <class Engine> T operator()(Engine &engine) const {
    return -::log(1 - std::generate_canonical<T>(engine)) / rate_;
  }
};

// Marsaglia and Tsang's method. A shape below 1 is raised by 1, and its value then scaled down.
template <class T = double> class gamma_distribution {
  T shape_, scale_;
  normal_distribution<T> normal_;

 public:
  typedef T result_type;

  explicit gamma_distribution(T shape = 1, T scale = 1) : shape_(shape), scale_(scale) {}
  template <class Engine> T operator()(Engine &engine) {
    const T middle = (shape_ < 1 ? shape_ + 1 : shape_) - T(1) / 3, spread = 1 / ::sqrt(9 * middle);
    for (;;) {
      T n = normal_(engine), root = 1 + spread * n, cube = root * root * root;
      if (root <= 0) continue;
      T u = std::generate_canonical<T>(engine);
      if (u > 1 - 0.0331 * n * n * n * n && ::log(u) > 0.5 * n * n + middle * (1.0 - cube + ::log(cube))) continue;
      if (shape_ >= 1) return middle * cube * scale_;
      do u = std::generate_canonical<T>(engine);
      while (u == 0);
      return ::pow(u, 1 / shape_) * middle * cube * scale_;
    }
  }
};

template <class T = int> class geometric_distribution {
  double chance_;

 public:
  typedef T result_type;

  explicit geometric_distribution(double chance = 0.5) : chance_(chance) {}
  template <class Engine> T operator()(Engine &engine) const {
    for (;;) {
      double failures = ::floor(::log(1 - std::generate_canonical<double>(engine)) / ::log(1 - chance_));
      if (failures <= numeric_limits<T>::max()) return failures;
    }
  }
};

template <class T = int> class discrete_distribution {
  // The chance of each value or a lower one.
  vector<double> sums_;

 public:
  typedef T result_type;

  discrete_distribution(initializer_list<double> weights) : discrete_distribution(weights.begin(), weights.end()) {}
  template <class It> discrete_distribution(It first, It last) {
    double total = std::accumulate(first, last, 0.0), sum = 0;
    for (; first != last; ++first) sums_.push_back(sum += *first / total);
  }
  template <class Engine> T operator()(Engine &engine) const {
    if (sums_.size() < 2) return 0;
    return std::lower_bound(sums_.begin(), sums_.end() - 1, std::generate_canonical<double>(engine)) - sums_.begin();
  }
};

template <class T = int> class poisson_distribution {
  double mean_;
  normal_distribution<double> normal_;

  // Devroye's rejection method (Non-Uniform Random Variate Generation, X.3). The distance from the mode is drawn under
  // one of six covers: a half normal on each side, the three values next to the mode, and an exponential tail.
  template <class Engine> double by_rejection(Engine &engine) {
    const double mode = ::floor(mean_), widest = ::sqrt(2 * mode * ::log(32 * mode / M_PI_4));
    const double reach = ::round(::fmax(6.0, ::fmin(mode, widest))), spread = 2 * mode + reach;
    const double below = ::sqrt(mode * M_PI_2), above = below + ::sqrt(M_PI_4 * spread) * ::exp(1 / spread);
    const double near = above + 2 + ::exp(1 / 78.0);
    const double all = near + 2 * spread * ::exp(-reach / spread * (1 + reach / 2)) / reach;
    for (exponential_distribution<double> exponential;;) {
      double cover = all * std::generate_canonical<double>(engine), slack = exponential(engine), offset, height;
      if (cover <= below) {
        double n = normal_(engine);
        offset = ::floor(-::fabs(n) * ::sqrt(mode) - 1), height = -n * n / 2;
        if (offset < -mode) continue;
      } else if (cover <= above) {
        double y = 1 + ::fabs(normal_(engine)) * ::sqrt(spread / 2);
        offset = ::ceil(y), height = y * (2 - y) / spread;
        if (offset > reach) continue;
      } else if (cover <= near) {
        offset = cover <= above + 1 ? -1 : cover <= above + 2 ? 0 : 1, height = offset == 1 ? 1 / 78.0 : 0;
      } else {
        double y = reach + exponential(engine) * 2 * spread / reach;
        offset = ::ceil(y), height = -reach / spread * (1 + y / 2);
      }
      if (height - slack - offset * ::log(mean_) <= ::lgamma(mode + 1) - ::lgamma(offset + mode + 1))
        return mode + offset;
    }
  }

 public:
  typedef T result_type;

  explicit poisson_distribution(double mean = 1) : mean_(mean) {}
  double mean() const { return mean_; }
  template <class Engine> T operator()(Engine &engine) {
    if (mean_ >= 12) return by_rejection(engine);
    T events = 0;
    for (double product = 1, least = ::exp(-mean_); (product *= std::generate_canonical<double>(engine)) > least;)
      events++;
    return events;
  }
};
