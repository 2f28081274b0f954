// `<utility>`, and the operators' objects of `<functional>`. The host and Thrust share them.

@in std

template <class T> constexpr void swap(T &a, T &b) {
  T old = std::move(a);
  a = std::move(b);
  b = std::move(old);
}
template <class T, size_t N> constexpr void swap(T (&a)[N], T (&b)[N]) {
  for (size_t i = 0; i < N; i++) swap(a[i], b[i]);
}
template <class T, class U = T> constexpr T exchange(T &place, U &&value) {
  T old = std::move(place);
  place = std::forward<U>(value);
  return old;
}
template <class T> constexpr const T &as_const(T &x) { return x; }
template <class T> constexpr T *addressof(T &x) { return __builtin_addressof(x); }

// What a copy of a function's argument is stored as.
template <class T>
  using __stored = conditional_t<__is_function(remove_reference_t<T>), remove_reference_t<T> *, decay_t<T>>;

template <class A, class B> struct pair {
  typedef A first_type;
  typedef B second_type;
  A first;
  B second;

  constexpr pair() : first(), second() {}
  constexpr pair(const A &a, const B &b) : first(a), second(b) {}
  template <class X, class Y, class = enable_if_t<__is_constructible(A, X) && __is_constructible(B, Y)>>
  constexpr pair(X &&a, Y &&b) : first(std::forward<X>(a)), second(std::forward<Y>(b)) {}
  template <class X, class Y> constexpr pair(const pair<X, Y> &other) : first(other.first), second(other.second) {}
  template <class X, class Y> constexpr pair(pair<X, Y> &&other)
      : first(std::forward<X>(other.first)), second(std::forward<Y>(other.second)) {}
};
template <class A, class B> constexpr pair<__stored<A>, __stored<B>> make_pair(A &&a, B &&b) {
  return pair<__stored<A>, __stored<B>>(std::forward<A>(a), std::forward<B>(b));
}

@with pair
template <class A, class B> pair(A, B) -> pair<A, B>;
template <class A, class B> constexpr bool operator==(const pair<A, B> &a, const pair<A, B> &b) {
  return a.first == b.first && a.second == b.second;
}
template <class A, class B> constexpr bool operator<(const pair<A, B> &a, const pair<A, B> &b) {
  return a.first < b.first || (!(b.first < a.first) && a.second < b.second);
}

@for O,E = !=,!(a == b) | >,b < a | <=,!(b < a) | >=,!(a < b)
@with pair
template <class A, class B> constexpr bool operator$O(const pair<A, B> &a, const pair<A, B> &b) { return $E; }

template <class T, T... Values> struct integer_sequence {
  static constexpr size_t size() { return sizeof...(Values); }
};
template <size_t... Values> using index_sequence = integer_sequence<size_t, Values...>;
template <class T, size_t Count, T... Values> struct __count_up : __count_up<T, Count - 1, T(Count - 1), Values...> {};
template <class T, T... Values> struct __count_up<T, 0, Values...> { typedef integer_sequence<T, Values...> type; };
template <class T, T Count> using make_integer_sequence = typename __count_up<T, Count>::type;
template <size_t Count> using make_index_sequence = make_integer_sequence<size_t, Count>;
template <class... Types> using index_sequence_for = make_index_sequence<sizeof...(Types)>;

@for N,O,R = plus,+,T | minus,-,T | multiplies,*,T | divides,/,T | modulus,%,T | bit_and,&,T | bit_xor,^,T
  | equal_to,==,bool | not_equal_to,!=,bool | less,<,bool | greater,>,bool | less_equal,<=,bool | greater_equal,>=,bool
  | logical_and,&&,bool | logical_or,or,bool | bit_or,bitor,T
template <class T = void> struct $N {
  constexpr $R operator()(const T &a, const T &b) const { return a $O b; }
};
template <> struct $N<void> {
  template <class A, class B> constexpr auto operator()(const A &a, const B &b) const { return a $O b; }
};

@for N,O,R = negate,-,T | logical_not,!,bool
template <class T = void> struct $N {
  constexpr $R operator()(const T &x) const { return $Ox; }
};
template <> struct $N<void> {
  template <class T> constexpr auto operator()(const T &x) const { return $Ox; }
};
