// The class `complex`, which several libraries have, each in its own namespace `N`.

@with complex
namespace $N {
  template <class T> struct alignas(2 * sizeof(T)) complex {
    typedef T value_type;
    T __real, __imag;
    constexpr complex(T real = 0, T imag = 0) : __real(real), __imag(imag) {}
    template <class U> constexpr complex(const complex<U> &z) : __real(z.__real), __imag(z.__imag) {}
    constexpr T real() const { return __real; }
    constexpr T imag() const { return __imag; }
    void real(T x) { __real = x; }
    void imag(T x) { __imag = x; }
    friend constexpr complex operator-(complex z) { return {-z.__real, -z.__imag}; }
    friend constexpr complex operator+(complex a, complex b) { return {a.__real + b.__real, a.__imag + b.__imag}; }
    friend constexpr complex operator-(complex a, complex b) { return {a.__real - b.__real, a.__imag - b.__imag}; }
    friend constexpr complex operator*(complex z, T x) { return {z.__real * x, z.__imag * x}; }
    friend constexpr complex operator*(T x, complex z) { return z * x; }
    friend constexpr complex operator/(complex z, T x) { return {z.__real / x, z.__imag / x}; }
    friend constexpr complex operator*(complex a, complex b) {
      return {a.__real * b.__real - a.__imag * b.__imag, a.__real * b.__imag + a.__imag * b.__real};
    }
    friend complex operator/(complex a, complex b) {
      T size = ::fabs(b.__real) + ::fabs(b.__imag), x = b.__real / size, y = b.__imag / size;
      return a / size * complex(x, -y) / (x * x + y * y);
    }
    friend constexpr bool operator==(complex a, complex b) { return a.__real == b.__real && a.__imag == b.__imag; }
    friend constexpr bool operator!=(complex a, complex b) { return !(a == b); }
    template <class U> complex &operator+=(U other) { return *this = *this + other; }
    template <class U> complex &operator-=(U other) { return *this = *this - other; }
    template <class U> complex &operator*=(U other) { return *this = *this * other; }
    template <class U> complex &operator/=(U other) { return *this = *this / other; }
  };
  template <class T> constexpr T real(const complex<T> &z) { return z.__real; }
  template <class T> constexpr T imag(const complex<T> &z) { return z.__imag; }
  template <class T> constexpr T norm(const complex<T> &z) { return z.__real * z.__real + z.__imag * z.__imag; }
  template <class T> constexpr complex<T> conj(const complex<T> &z) { return {z.__real, -z.__imag}; }
  template <class T> T abs(const complex<T> &z) { return ::hypot(z.__real, z.__imag); }
  template <class T> T arg(const complex<T> &z) { return ::atan2(z.__imag, z.__real); }
  template <class T> complex<T> polar(T size, T angle = 0) { return {size * ::cos(angle), size * ::sin(angle)}; }
  template <class T> complex<T> exp(const complex<T> &z) { return polar(::exp(z.__real), z.__imag); }
  template <class T> complex<T> log(const complex<T> &z) { return {::log(abs(z)), arg(z)}; }
  template <class T, class U> complex<T> pow(const complex<T> &z, U power) { return z == T(0) ? z : exp(log(z) * power); }
  template <class T> complex<T> sqrt(const complex<T> &z) {
    T large = ::sqrt(abs(z) / 2 + ::fabs(z.__real) / 2), small = large == 0 ? 0 : ::fabs(z.__imag) / (2 * large);
    return {z.__real < 0 ? small : large, ::copysign(z.__real < 0 ? large : small, z.__imag)};
  }
  template <class T> complex<T> sin(const complex<T> &z) { return {::sin(z.__real) * ::cosh(z.__imag), ::cos(z.__real) * ::sinh(z.__imag)}; }
  template <class T> complex<T> cos(const complex<T> &z) { return {::cos(z.__real) * ::cosh(z.__imag), -::sin(z.__real) * ::sinh(z.__imag)}; }
}
