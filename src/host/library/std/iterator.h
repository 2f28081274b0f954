// `<iterator>`, and the iterators that the containers share.

@in std

struct input_iterator_tag {};
struct output_iterator_tag {};
struct forward_iterator_tag : input_iterator_tag {};
struct bidirectional_iterator_tag : forward_iterator_tag {};
struct random_access_iterator_tag : bidirectional_iterator_tag {};

template <class Category, class T, class Distance = ptrdiff_t, class Pointer = T *, class Reference = T &>
  struct iterator {
  typedef Category iterator_category;
  typedef remove_cv_t<T> value_type;
  typedef Distance difference_type;
  typedef Pointer pointer;
  typedef Reference reference;
};
template <class It> struct iterator_traits : iterator<typename It::iterator_category, typename It::value_type,
  typename It::difference_type, typename It::pointer, typename It::reference> {};
template <class T> struct iterator_traits<T *> : iterator<random_access_iterator_tag, T> {};

template <class It> using __value_of = remove_cvref_t<decltype(*declval<It &>())>;
// Tells `vector(first, last)` from `vector(count, value)`.
template <class It> using __if_iterator = decltype(*declval<It &>());
template <class It, class Tag>
  constexpr bool __is_iterator_of = __is_base_of(Tag, typename iterator_traits<It>::iterator_category);

template <class It> constexpr void advance(It &at, ptrdiff_t steps) {
  if constexpr (__is_iterator_of<It, random_access_iterator_tag>) at += steps, steps = 0;
  if constexpr (__is_iterator_of<It, bidirectional_iterator_tag>)
    for (; steps < 0; steps++) --at;
  for (; steps > 0; steps--) ++at;
}
template <class It> constexpr It next(It at, ptrdiff_t steps = 1) { return std::advance(at, steps), at; }
template <class It> constexpr It prev(It at, ptrdiff_t steps = 1) { return std::advance(at, -steps), at; }
template <class It> constexpr ptrdiff_t distance(It first, It last) {
  ptrdiff_t steps = 0;
  if constexpr (__is_iterator_of<It, random_access_iterator_tag>) steps = last - first;
  else
    for (; first != last; ++first) steps++;
  return steps;
}

// `Position` is a pointer, or acts as one. Even a vector's iterator is a class, so that `sort(v.begin(), v.end())`
// finds `std::sort`.
template <class T, class Position> struct __random_iterator : iterator<random_access_iterator_tag, T> {
  Position at;

  __random_iterator() : at() {}
  explicit __random_iterator(Position at) : at(at) {}
  template <class U, class = enable_if_t<__is_same(const U, T)>>
  __random_iterator(const __random_iterator<U, Position> &other) : at(other.at) {}

  T &operator*() const { return *at; }
  T *operator->() const { return std::addressof(*at); }
  T &operator[](ptrdiff_t steps) const { return *(at + steps); }
  __random_iterator operator+(ptrdiff_t steps) const { return __random_iterator(at + steps); }
  __random_iterator operator-(ptrdiff_t steps) const { return __random_iterator(at + -steps); }
  __random_iterator &operator+=(ptrdiff_t steps) { return at = at + steps, *this; }
  __random_iterator &operator-=(ptrdiff_t steps) { return at = at + -steps, *this; }
  __random_iterator &operator++() { return at = at + 1, *this; }
  __random_iterator &operator--() { return at = at + -1, *this; }
  __random_iterator operator++(int) { return ++*this - 1; }
  __random_iterator operator--(int) { return --*this + 1; }
  template <class U> ptrdiff_t operator-(const __random_iterator<U, Position> &other) const { return at - other.at; }
  template <class U> bool operator==(const __random_iterator<U, Position> &other) const { return at == other.at; }
  template <class U> bool operator!=(const __random_iterator<U, Position> &other) const { return !(at == other.at); }
  template <class U> bool operator<(const __random_iterator<U, Position> &other) const { return at < other.at; }
  template <class U> bool operator>(const __random_iterator<U, Position> &other) const { return other.at < at; }
  template <class U> bool operator<=(const __random_iterator<U, Position> &other) const { return !(other.at < at); }
  template <class U> bool operator>=(const __random_iterator<U, Position> &other) const { return !(at < other.at); }
  friend __random_iterator operator+(ptrdiff_t steps, const __random_iterator &from) { return from + steps; }
};

template <class It> class reverse_iterator : public iterator_traits<It> {
  It after_;

 public:
  reverse_iterator() : after_() {}
  explicit reverse_iterator(It after) : after_(after) {}
  template <class Other> reverse_iterator(const reverse_iterator<Other> &other) : after_(other.base()) {}

  It base() const { return after_; }
  auto &operator*() const { return *std::prev(after_); }
  auto *operator->() const { return std::addressof(**this); }
  auto &operator[](ptrdiff_t steps) const { return after_[-steps - 1]; }
  reverse_iterator operator+(ptrdiff_t steps) const { return reverse_iterator(after_ - steps); }
  reverse_iterator operator-(ptrdiff_t steps) const { return reverse_iterator(after_ + steps); }
  reverse_iterator &operator+=(ptrdiff_t steps) { return after_ -= steps, *this; }
  reverse_iterator &operator-=(ptrdiff_t steps) { return after_ += steps, *this; }
  reverse_iterator &operator++() { return --after_, *this; }
  reverse_iterator &operator--() { return ++after_, *this; }
  reverse_iterator operator++(int) { return reverse_iterator(after_--); }
  reverse_iterator operator--(int) { return reverse_iterator(after_++); }
};

@for O = == != < > <= >= -
@with reverse_iterator
template <class A, class B> auto operator$O(const reverse_iterator<A> &a, const reverse_iterator<B> &b) {
  return b.base() $O a.base();
}

template <class It> struct move_iterator : iterator<forward_iterator_tag, __value_of<It>> {
  It at;

  explicit move_iterator(It at) : at(at) {}
  decltype(auto) operator*() const { return std::move(*at); }
  move_iterator &operator++() { return ++at, *this; }
  bool operator==(const move_iterator &other) const { return at == other.at; }
  bool operator!=(const move_iterator &other) const { return at != other.at; }
};
template <class It> move_iterator<It> make_move_iterator(It at) { return move_iterator<It>(at); }

// What a container has once it has `begin`, `end` and `size`.
template <class Container, class T, class It, class ConstIt> struct __container {
  typedef T value_type;
  typedef T &reference;
  typedef const T &const_reference;
  typedef T *pointer;
  typedef const T *const_pointer;
  typedef size_t size_type;
  typedef ptrdiff_t difference_type;
  typedef It iterator;
  typedef ConstIt const_iterator;
  typedef std::reverse_iterator<It> reverse_iterator;
  typedef std::reverse_iterator<ConstIt> const_reverse_iterator;

  bool empty() const { return whole().size() == 0; }
  size_t max_size() const { return PTRDIFF_MAX / sizeof(T); }
  ConstIt cbegin() const { return whole().begin(); }
  ConstIt cend() const { return whole().end(); }
  reverse_iterator rbegin() { return reverse_iterator(whole().end()); }
  reverse_iterator rend() { return reverse_iterator(whole().begin()); }
  const_reverse_iterator rbegin() const { return const_reverse_iterator(cend()); }
  const_reverse_iterator rend() const { return const_reverse_iterator(cbegin()); }
  const_reverse_iterator crbegin() const { return rbegin(); }
  const_reverse_iterator crend() const { return rend(); }
  T &front() { return *whole().begin(); }
  T &back() { return *--whole().end(); }
  const T &front() const { return *cbegin(); }
  const T &back() const { return *--cend(); }

 private:
  Container &whole() { return static_cast<Container &>(*this); }
  const Container &whole() const { return static_cast<const Container &>(*this); }
};

@for N,F,M = back_insert_iterator,back_inserter,push_back | front_insert_iterator,front_inserter,push_front
template <class Container> struct $N : iterator<output_iterator_tag, typename Container::value_type> {
  Container *container;

  explicit $N(Container &container) : container(&container) {}
  $N &operator=(typename Container::value_type value) { return container->$M(std::move(value)), *this; }
  $N &operator*() { return *this; }
  $N &operator++() { return *this; }
  $N operator++(int) { return *this; }
};
template <class Container> $N<Container> $F(Container &container) { return $N<Container>(container); }

template <class Container> struct insert_iterator : iterator<output_iterator_tag, typename Container::value_type> {
  Container *container;
  typename Container::iterator at;

  insert_iterator(Container &container, typename Container::iterator at) : container(&container), at(at) {}
  insert_iterator &operator=(const typename Container::value_type &value) {
    return ++(at = container->insert(at, value)), *this;
  }
  insert_iterator &operator*() { return *this; }
  insert_iterator &operator++() { return *this; }
  insert_iterator &operator++(int) { return *this; }
};
template <class Container> insert_iterator<Container> inserter(Container &container, typename Container::iterator at) {
  return insert_iterator<Container>(container, at);
}

@for F = begin end cbegin cend rbegin rend data size empty
template <class Container> constexpr auto $F(Container &&container) -> decltype(container.$F()) {
  return container.$F();
}

@for F,E = begin,elements | end,elements + N | data,elements | cbegin,(const T *)elements | cend,(const T *)elements + N
  | size,N | rbegin,reverse_iterator<T *>(elements + N) | rend,reverse_iterator<T *>(elements)
template <class T, size_t N> constexpr auto $F(T (&elements)[N]) { return $E; }

// What the toolkit's `array` calls on the host.
template <class Array> auto __reversed_at(Array &whole, size_t index) {
  return reverse_iterator<decltype(whole.data())>(whole.data() + index);
}
template <class Array> size_t __index_in(const Array &whole, size_t index) {
  if (index >= whole.size())
    __throw_out_of_range("array::at: __n (which is %zu) >= _Nm (which is %zu)", index, whole.size());
  return index;
}
