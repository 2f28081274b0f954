// `<tuple>` and `<array>`, which the host shares. A tuple is its first element and a tuple of the rest.

@in std

template <class... Types> struct tuple {};
template <class First, class... Rest> struct tuple<First, Rest...> {
  First head;
  tuple<Rest...> tail;

  constexpr tuple() : head(), tail() {}
  constexpr tuple(const First &first, const Rest &...rest) : head(first), tail(rest...) {}
  template <class A, class... Others,
            class = enable_if_t<sizeof...(Others) == sizeof...(Rest) && __is_constructible(First, A)>>
  constexpr tuple(A &&first, Others &&...rest) : head(std::forward<A>(first)), tail(std::forward<Others>(rest)...) {}
  template <class A, class... Others>
  constexpr tuple(const tuple<A, Others...> &other) : head(other.head), tail(other.tail) {}
  template <class A, class B> constexpr tuple(const pair<A, B> &other) : head(other.first), tail(other.second) {}
  constexpr tuple(const tuple &) = default;
  constexpr tuple(tuple &&) = default;

  // These assign through references, as `tie` needs.
  constexpr tuple &operator=(const tuple &other) { return head = other.head, tail = other.tail, *this; }
  constexpr tuple &operator=(tuple &&other) {
    return head = std::forward<First>(other.head), tail = std::move(other.tail), *this;
  }
  template <class A, class... Others> constexpr tuple &operator=(tuple<A, Others...> other) {
    return head = std::forward<A>(other.head), tail = std::move(other.tail), *this;
  }
  template <class A, class B> constexpr tuple &operator=(const pair<A, B> &other) {
    return head = other.first, tail.head = other.second, *this;
  }
};

template <class T> struct tuple_size;
template <size_t Index, class T> struct tuple_element;
template <size_t Index, class T> using tuple_element_t = typename tuple_element<Index, T>::type;
template <class T> constexpr size_t tuple_size_v = tuple_size<T>::value;

@with tuple
template <class... Types> tuple(Types...) -> tuple<Types...>;
template <class... Types> struct tuple_size<tuple<Types...>> : integral_constant<size_t, sizeof...(Types)> {};
template <class... Types> struct tuple_size<const tuple<Types...>> : tuple_size<tuple<Types...>> {};
template <class First, class... Rest> struct tuple_element<0, tuple<First, Rest...>> { typedef First type; };
template <size_t Index, class First, class... Rest> struct tuple_element<Index, tuple<First, Rest...>>
  : tuple_element<Index - 1, tuple<Rest...>> {};
template <size_t Index, class... Types> struct tuple_element<Index, const tuple<Types...>> {
  typedef const tuple_element_t<Index, tuple<Types...>> type;
};
template <class... A, class... B> constexpr bool operator==(const tuple<A...> &a, const tuple<B...> &b) {
  if constexpr (sizeof...(A) == 0) return true;
  else return a.head == b.head && a.tail == b.tail;
}
template <class... A, class... B> constexpr bool operator<(const tuple<A...> &a, const tuple<B...> &b) {
  if constexpr (sizeof...(A) == 0) return false;
  else return a.head < b.head || (!(b.head < a.head) && a.tail < b.tail);
}

@for O,E = !=,!(a == b) | >,b < a | <=,!(b < a) | >=,!(a < b)
@with tuple
template <class... A, class... B> constexpr bool operator$O(const tuple<A...> &a, const tuple<B...> &b) { return $E; }

@for C = const |
@with tuple
template <size_t Index, class... Types> constexpr auto &get($C tuple<Types...> &whole) {
  if constexpr (Index == 0) return whole.head;
  else return std::get<Index - 1>(whole.tail);
}

@with tuple
template <size_t Index, class... Types>
  constexpr tuple_element_t<Index, tuple<Types...>> &&get(tuple<Types...> &&whole) {
  return static_cast<tuple_element_t<Index, tuple<Types...>> &&>(std::get<Index>(whole));
}

@for C = const |
template <size_t Index, class A, class B> constexpr auto &get($C pair<A, B> &whole) {
  if constexpr (Index == 0) return whole.first;
  else return whole.second;
}

template <class... Types> constexpr tuple<__stored<Types>...> make_tuple(Types &&...elements) {
  return tuple<__stored<Types>...>(std::forward<Types>(elements)...);
}
template <class... Types> constexpr tuple<Types &...> tie(Types &...places) { return tuple<Types &...>(places...); }

struct __ignored {
  template <class T> constexpr const __ignored &operator=(const T &) const { return *this; }
};
constexpr __ignored ignore = {};

template <class F, class Tuple, size_t... Indices>
  constexpr decltype(auto) __apply(F &callee, Tuple &whole, index_sequence<Indices...>) {
  return callee(std::get<Indices>(whole)...);
}
template <class F, class Tuple> constexpr decltype(auto) apply(F &&callee, Tuple &&whole) {
  return std::__apply(callee, whole, make_index_sequence<tuple_size<remove_cvref_t<Tuple>>::value>());
}

template <class T, size_t N> struct array {
  typedef T value_type;
  typedef size_t size_type;
  typedef T &reference;
  typedef const T &const_reference;
  typedef T *iterator;
  typedef const T *const_iterator;
  T elements[N ? N : 1];

  constexpr size_t size() const { return N; }
  constexpr size_t max_size() const { return N; }
  constexpr bool empty() const { return N == 0; }
  constexpr T *data() { return elements; }
  constexpr T *begin() { return elements; }
  constexpr T *end() { return elements + N; }
  constexpr T &operator[](size_t index) { return elements[index]; }
  constexpr T &front() { return elements[0]; }
  constexpr T &back() { return elements[N - 1]; }
  constexpr const T *data() const { return elements; }
  constexpr const T *begin() const { return elements; }
  constexpr const T *end() const { return elements + N; }
  constexpr const T *cbegin() const { return elements; }
  constexpr const T *cend() const { return elements + N; }
  constexpr const T &operator[](size_t index) const { return elements[index]; }
  constexpr const T &front() const { return elements[0]; }
  constexpr const T &back() const { return elements[N - 1]; }
  constexpr void fill(const T &value) {
    for (size_t i = 0; i < N; i++) elements[i] = value;
  }
  constexpr void swap(array &other) { std::swap(elements, other.elements); }

  constexpr bool operator==(const array &other) const {
    for (size_t i = 0; i < N; i++)
      if (!(elements[i] == other[i])) return false;
    return true;
  }
  constexpr bool operator<(const array &other) const {
    size_t i = 0;
    while (i < N && !(elements[i] < other[i]) && !(other[i] < elements[i])) i++;
    return i < N && elements[i] < other[i];
  }
  constexpr bool operator!=(const array &other) const { return !(*this == other); }
  constexpr bool operator>(const array &other) const { return other < *this; }

  // Only the host has what these call.
  __host__ T &at(size_t index) { return elements[__index_in(*this, index)]; }
  __host__ const T &at(size_t index) const { return elements[__index_in(*this, index)]; }
  __host__ auto rbegin() { return __reversed_at(*this, N); }
  __host__ auto rend() { return __reversed_at(*this, 0); }
  __host__ auto rbegin() const { return __reversed_at(*this, N); }
  __host__ auto rend() const { return __reversed_at(*this, 0); }
};

@with array
template <class T, class... Rest> array(T, Rest...) -> array<T, 1 + sizeof...(Rest)>;
template <size_t Index, class T, size_t N> constexpr T &&get(array<T, N> &&whole) { return std::move(whole[Index]); }

@for C = const |
@with array
template <class T, size_t N> struct tuple_size<$C array<T, N>> : integral_constant<size_t, N> {};
template <size_t Index, class T, size_t N> struct tuple_element<Index, $C array<T, N>> { typedef $C T type; };
template <size_t Index, class T, size_t N> constexpr $C T &get($C array<T, N> &whole) { return whole[Index]; }
