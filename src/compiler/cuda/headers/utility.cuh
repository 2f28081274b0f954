// Tuples, sequences and function objects, which Thrust shares.

@in std

template <class T, T... I> struct integer_sequence { static constexpr size_t size() { return sizeof...(I); } };
template <size_t... I> using index_sequence = integer_sequence<size_t, I...>;
template <class T, size_t N, T... I> struct __clscope_upto : __clscope_upto<T, N - 1, N - 1, I...> {};
template <class T, T... I> struct __clscope_upto<T, 0, I...> { typedef integer_sequence<T, I...> type; };
template <class T, T N> using make_integer_sequence = typename __clscope_upto<T, N>::type;
template <size_t N> using make_index_sequence = make_integer_sequence<size_t, N>;

template <class... T> struct tuple {};
template <class Last> struct tuple<Last> {
  Last __head;
  constexpr tuple() : __head() {}
  constexpr tuple(Last head) : __head(head) {}
  template <class U> constexpr tuple &operator=(const tuple<U> &other) {
    __head = other.__head;
    return *this;
  }
};
template <class First, class Second, class... Rest> struct tuple<First, Second, Rest...> {
  First __head;
  tuple<Second, Rest...> __tail;
  constexpr tuple() : __head(), __tail() {}
  constexpr tuple(First head, Second next, Rest... rest) : __head(head), __tail(next, rest...) {}
  template <class... U> constexpr tuple(const tuple<U...> &other) : tuple() { *this = other; }
  template <class... U> constexpr tuple &operator=(const tuple<U...> &other) {
    __head = other.__head, __tail = other.__tail;
    return *this;
  }
};
template <class... T> constexpr tuple<T...> make_tuple(T... items) { return tuple<T...>(items...); }
template <class... T> constexpr tuple<T &...> tie(T &...items) { return tuple<T &...>(items...); }

@for Q = | const
template <size_t I, class... T> constexpr auto &get($Q tuple<T...> &items) {
  if constexpr (I == 0) return items.__head;
  else return get<I - 1>(items.__tail);
}
template <size_t I, class A, class B> constexpr auto &get($Q pair<A, B> &items) {
  if constexpr (I == 0) return items.first;
  else return items.second;
}

@with tuple tuple_size tuple_element
template <class T> struct tuple_size;
template <class... T> struct tuple_size<tuple<T...>> : integral_constant<size_t, sizeof...(T)> {};
template <size_t I, class T> struct tuple_element;
template <size_t I, class First, class... Rest> struct tuple_element<I, tuple<First, Rest...>> : tuple_element<I - 1, tuple<Rest...>> {};
template <class First, class... Rest> struct tuple_element<0, tuple<First, Rest...>> { typedef First type; };

@for F,O = plus,+ | minus,- | multiplies,* | divides,/ | less,< | greater,> | less_equal,<= | greater_equal,>= | equal_to,==
  | not_equal_to,!=
template <class T = void> struct $F { constexpr auto operator()(const T &a, const T &b) const { return a $O b; } };
template <> struct $F<void> { template <class A, class B> constexpr auto operator()(A a, B b) const { return a $O b; } };
