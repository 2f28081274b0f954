// `<bitset>`. Each bit is a `bool`.

@in std

template <size_t N> class bitset {
  bool bits_[N] = {};

  size_t checked(size_t index) const {
    if (index >= N) __throw_out_of_range("bitset::test: __position (which is %zu) >= _Nb (which is %zu)", index, N);
    return index;
  }
  template <class F> static bitset from_each(F bit) {
    bitset result;
    for (size_t i = 0; i < N; i++) result.bits_[i] = bit(i);
    return result;
  }

 public:
  bitset() {}
  bitset(unsigned long long value) {
    for (size_t i = 0; i < N && i < 64; i++) bits_[i] = value >> i & 1;
  }
  explicit bitset(const string &digits) {
    size_t length = digits.size() < N ? digits.size() : N;
    if (digits.find_first_not_of("01") < length) throw invalid_argument("bitset::_M_copy_from_ptr");
    for (size_t i = 0; i < length; i++) bits_[i] = digits[length - 1 - i] == '1';
  }

  constexpr size_t size() const { return N; }
  bool &operator[](size_t index) { return bits_[index]; }
  bool operator[](size_t index) const { return bits_[index]; }
  bool test(size_t index) const { return bits_[checked(index)]; }
  size_t count() const { return std::count(bits_, bits_ + N, true); }
  bool all() const { return count() == N; }
  bool any() const { return count() > 0; }
  bool none() const { return count() == 0; }

  bitset &set(size_t index, bool value = true) { return bits_[checked(index)] = value, *this; }
  bitset &reset(size_t index) { return set(index, false); }
  bitset &flip(size_t index) { return set(index, !test(index)); }
  bitset &set() { return *this = ~bitset(); }
  bitset &reset() { return *this = bitset(); }
  bitset &flip() { return *this = ~*this; }

  bitset operator~() const { return from_each([&](size_t i) { return !bits_[i]; }); }
  bitset operator&(const bitset &other) const { return from_each([&](size_t i) { return bits_[i] && other[i]; }); }
  bitset operator|(const bitset &other) const { return from_each([&](size_t i) { return bits_[i] || other[i]; }); }
  bitset operator^(const bitset &other) const { return from_each([&](size_t i) { return bits_[i] != other[i]; }); }
  bitset operator<<(size_t places) const {
    return from_each([&](size_t i) { return i >= places && bits_[i - places]; });
  }
  bitset operator>>(size_t places) const {
    return from_each([&](size_t i) { return places < N - i && bits_[i + places]; });
  }
  bitset &operator&=(const bitset &other) { return *this = *this & other; }
  bitset &operator|=(const bitset &other) { return *this = *this | other; }
  bitset &operator^=(const bitset &other) { return *this = *this ^ other; }
  bitset &operator<<=(size_t places) { return *this = *this << places; }
  bitset &operator>>=(size_t places) { return *this = *this >> places; }
  bool operator==(const bitset &other) const { return (*this ^ other).none(); }
  bool operator!=(const bitset &other) const { return (*this ^ other).any(); }

  unsigned long to_ulong() const {
    if ((*this >> 64).any()) throw overflow_error("_Base_bitset::_M_do_to_ulong");
    unsigned long value = 0;
    for (size_t i = N; i-- > 0;) value = value << 1 | bits_[i];
    return value;
  }
  unsigned long long to_ullong() const { return to_ulong(); }
  string to_string() const {
    string digits;
    for (size_t i = N; i-- > 0;) digits += bits_[i] ? '1' : '0';
    return digits;
  }
};

@with bitset
template <size_t N> ostream &operator<<(ostream &stream, const bitset<N> &bits) { return stream << bits.to_string(); }
