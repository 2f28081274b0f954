// `<numeric>`.

@in std

template <class It, class T> constexpr void iota(It first, It last, T value) {
  for (; first != last; ++first, ++value) *first = value;
}
template <class It, class T, class Add = plus<>> constexpr T accumulate(It first, It last, T sum, Add add = Add()) {
  for (; first != last; ++first) sum = add(sum, *first);
  return sum;
}
template <class A, class B, class T, class Add = plus<>, class Multiply = multiplies<>> constexpr T inner_product(
    A first, A last, B other, T sum, Add add = Add(), Multiply multiply = Multiply()) {
  for (; first != last; ++first, ++other) sum = add(sum, multiply(*first, *other));
  return sum;
}

// Adds in fours, as libstdc++ does, so that floats are rounded alike. `term` gives the next one at each call.
template <class T, class Add, class Term> T __reduce(ptrdiff_t length, T sum, Add &add, Term term) {
  auto sum_of_two = [&]() -> T {
    auto first = term();
    return add(first, term());
  };
  for (; length >= 4; length -= 4) {
    T first = sum_of_two(), of_four = add(first, sum_of_two());
    sum = add(sum, of_four);
  }
  for (; length > 0; length--) sum = add(sum, term());
  return sum;
}
template <class It, class T = __value_of<It>, class Add = plus<>>
  T reduce(It first, It last, T sum = T(), Add add = Add()) {
  return std::__reduce(std::distance(first, last), sum, add, [&] { return *first++; });
}
template <class It, class T, class Add, class F> T transform_reduce(It first, It last, T sum, Add add, F change) {
  return std::__reduce(std::distance(first, last), sum, add, [&] { return change(*first++); });
}
template <class A, class B, class T, class Add, class F>
  T transform_reduce(A first, A last, B other, T sum, Add add, F combine) {
  return std::__reduce(std::distance(first, last), sum, add, [&] { return combine(*first++, *other++); });
}
template <class A, class B, class T> T transform_reduce(A first, A last, B other, T sum) {
  return std::transform_reduce(first, last, other, sum, plus<>(), multiplies<>());
}

template <class It, class Out, class T, class Add = plus<>> constexpr Out exclusive_scan(
    It first, It last, Out out, T sum, Add add = Add()) {
  for (; first != last; ++first, ++out) *out = std::exchange(sum, add(sum, *first));
  return out;
}
template <class It, class Out, class Add, class T>
  constexpr Out inclusive_scan(It first, It last, Out out, Add add, T sum) {
  for (; first != last; ++first, ++out) *out = sum = add(sum, *first);
  return out;
}

@for F = inclusive_scan partial_sum
template <class It, class Out, class Add = plus<>> constexpr Out $F(It first, It last, Out out, Add add = Add()) {
  if (first == last) return out;
  __value_of<It> sum = *first;
  *out = sum;
  return std::inclusive_scan(++first, last, ++out, add, sum);
}

template <class It, class Out, class Subtract = minus<>> constexpr Out adjacent_difference(
    It first, It last, Out out, Subtract subtract = Subtract()) {
  if (first == last) return out;
  __value_of<It> previous = *first;
  for (*out = previous; ++first != last;) {
    __value_of<It> current = *first;
    *++out = subtract(current, previous);
    previous = current;
  }
  return ++out;
}

template <class A, class B> constexpr common_type_t<A, B> gcd(A a, B b) {
  common_type_t<A, B> x = a < 0 ? -a : a, y = b < 0 ? -b : b;
  while (y != 0) x = std::exchange(y, x % y);
  return x;
}
// libstdc++'s older name.
template <class T> T __gcd(T a, T b) { return std::gcd(a, b); }
template <class A, class B> constexpr common_type_t<A, B> lcm(A a, B b) {
  return a == 0 || b == 0 ? 0 : (a < 0 ? -a : a) / std::gcd(a, b) * (b < 0 ? -b : b);
}
