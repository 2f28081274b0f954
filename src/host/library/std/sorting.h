// `<algorithm>`: what needs an order. The heaps and `sort` leave equal elements where libstdc++ leaves them.

@in std

@for F,E = min,before(*first\, *best) | max,before(*best\, *first)
template <class It, class Order = less<>> constexpr It $F_element(It first, It last, Order before = Order()) {
  It best = first;
  if (first != last)
    while (++first != last)
      if ($E) best = first;
  return best;
}
template <class T, class Order> constexpr T $F(initializer_list<T> values, Order before) {
  return *std::$F_element(values.begin(), values.end(), before);
}

template <class T, class Order> constexpr const T &min(const T &a, const T &b, Order before) {
  return before(b, a) ? b : a;
}
template <class T, class Order> constexpr const T &max(const T &a, const T &b, Order before) {
  return before(a, b) ? b : a;
}
template <class T> constexpr pair<T, T> minmax(const T &a, const T &b) {
  return b < a ? pair<T, T>(b, a) : pair<T, T>(a, b);
}
template <class It, class Order = less<>>
  constexpr pair<It, It> minmax_element(It first, It last, Order before = Order()) {
  It last_greatest = std::max_element(first, last, [&](const auto &a, const auto &b) { return !before(b, a); });
  return pair<It, It>(std::min_element(first, last, before), last_greatest);
}
template <class T> constexpr pair<T, T> minmax(initializer_list<T> all) { return {std::min(all), std::max(all)}; }

template <class A, class B, class Order = less<>> constexpr bool lexicographical_compare(
    A a, A a_last, B b, B b_last, Order before = Order()) {
  for (; b != b_last; ++a, ++b) {
    if (a == a_last || before(*a, *b)) return true;
    if (before(*b, *a)) break;
  }
  return false;
}
template <class It, class Order = less<>> constexpr It is_sorted_until(It first, It last, Order before = Order()) {
  It found = std::adjacent_find(first, last, [&](const auto &a, const auto &b) { return before(b, a); });
  return found == last ? last : ++found;
}
template <class It, class Order = less<>> constexpr bool is_sorted(It first, It last, Order before = Order()) {
  return std::is_sorted_until(first, last, before) == last;
}

@for F,E = lower_bound,before(x\, value) | upper_bound,!before(value\, x)
template <class It, class T, class Order = less<>>
  constexpr It $F(It first, It last, const T &value, Order before = Order()) {
  return std::partition_point(first, last, [&](const auto &x) { return $E; });
}

template <class It, class T, class Order = less<>> constexpr pair<It, It> equal_range(
    It first, It last, const T &value, Order before = Order()) {
  return pair<It, It>(std::lower_bound(first, last, value, before), std::upper_bound(first, last, value, before));
}
template <class It, class T, class Order = less<>> constexpr bool binary_search(
    It first, It last, const T &value, Order before = Order()) {
  first = std::lower_bound(first, last, value, before);
  return first != last && !before(value, *first);
}

template <class A, class B, class Out, class Order = less<>> constexpr Out merge(
    A a, A a_last, B b, B b_last, Out out, Order before = Order()) {
  for (; a != a_last && b != b_last; ++out) {
    if (before(*b, *a)) *out = *b, ++b;
    else *out = *a, ++a;
  }
  return std::copy(b, b_last, std::copy(a, a_last, out));
}

// `A`, `B` and `C` say whether to keep what only the first has, what only the second has, and what both have.
@for F,A,B,C = set_union,true,true,true | set_intersection,false,false,true | set_difference,true,false,false
  | set_symmetric_difference,true,true,false
template <class A, class B, class Out, class Order = less<>> constexpr Out $F(
    A a, A a_last, B b, B b_last, Out out, Order before = Order()) {
  while (a != a_last || b != b_last) {
    bool only_a = b == b_last || (a != a_last && before(*a, *b)), only_b = !only_a && (a == a_last || before(*b, *a));
    if (only_b && $B) *out = *b, ++out;
    if (!only_b && (only_a ? $A : $C)) *out = *a, ++out;
    if (!only_b) ++a;
    if (!only_a) ++b;
  }
  return out;
}

@for F,E = next_permutation,before(a\, b) | prev_permutation,before(b\, a)
template <class It, class Order = less<>> bool $F(It first, It last, Order before = Order()) {
  auto ascends = [&](const auto &a, const auto &b) { return $E; };
  reverse_iterator<It> from_end(last), to_start(first), pivot = std::is_sorted_until(from_end, to_start, ascends);
  if (pivot != to_start) std::iter_swap(pivot, std::upper_bound(from_end, pivot, *pivot, ascends));
  std::reverse(from_end, pivot);
  return pivot != to_start;
}

// Puts `value` in the heap's `hole`, or above it as far as `top`.
template <class It, class T, class Order>
  void __sift_up(It heap, ptrdiff_t hole, ptrdiff_t top, T &value, Order &before) {
  for (; hole > top && before(heap[(hole - 1) / 2], value); hole = (hole - 1) / 2)
    heap[hole] = std::move(heap[(hole - 1) / 2]);
  heap[hole] = std::move(value);
}
// Floyd's way: the hole sinks to a leaf, and the value rises from there.
template <class It, class Order> void __sift_down(It heap, ptrdiff_t top, ptrdiff_t length, Order &before) {
  __value_of<It> value = std::move(heap[top]);
  ptrdiff_t hole = top;
  for (ptrdiff_t child; (child = 2 * hole + 1) < length; hole = child) {
    if (child + 1 < length && !before(heap[child + 1], heap[child])) child++;
    heap[hole] = std::move(heap[child]);
  }
  std::__sift_up(heap, hole, top, value, before);
}
template <class It, class Order = less<>> void push_heap(It first, It last, Order before = Order()) {
  __value_of<It> value = std::move(last[-1]);
  std::__sift_up(first, last - first - 1, 0, value, before);
}
template <class It, class Order = less<>> void pop_heap(It first, It last, Order before = Order()) {
  if (last - first > 1) std::iter_swap(first, --last), std::__sift_down(first, 0, last - first, before);
}
template <class It, class Order = less<>> void make_heap(It first, It last, Order before = Order()) {
  for (ptrdiff_t top = (last - first) / 2; top-- > 0;) std::__sift_down(first, top, last - first, before);
}
template <class It, class Order = less<>> void sort_heap(It first, It last, Order before = Order()) {
  for (; last - first > 1; --last) std::pop_heap(first, last, before);
}
template <class It, class Order = less<>> void partial_sort(It first, It middle, It last, Order before = Order()) {
  std::make_heap(first, middle, before);
  for (It at = middle; first != middle && at != last; ++at)
    if (before(*at, *first)) std::iter_swap(at, first), std::__sift_down(first, 0, middle - first, before);
  std::sort_heap(first, middle, before);
}

template <class It, class Order> void __insertion_sort(It first, It last, Order &before) {
  for (It at = first; at != last; ++at) {
    __value_of<It> value = std::move(*at);
    It hole = at;
    for (; hole != first && before(value, hole[-1]); --hole) *hole = std::move(hole[-1]);
    *hole = std::move(value);
  }
}
// Hoare's partition about the median of three. Nothing from the result on belongs before anything ahead of it.
template <class It, class Order> It __split_at_pivot(It first, It last, Order &before) {
  It a = first + 1, b = first + (last - first) / 2, c = last - 1;
  if (before(*a, *b)) std::iter_swap(first, before(*b, *c) ? b : before(*a, *c) ? c : a);
  else std::iter_swap(first, before(*a, *c) ? a : before(*b, *c) ? c : b);
  for (;; ++a) {
    while (before(*a, *first)) ++a;
    while (before(*first, *--last)) {}
    if (!(a < last)) return a;
    std::iter_swap(a, last);
  }
}
// A quicksort that turns to a heap after `splits` levels.
template <class It, class Order> void __sort(It first, It last, int splits, Order &before) {
  while (last - first > 16) {
    if (splits-- == 0) return std::partial_sort(first, last, last, before);
    It cut = std::__split_at_pivot(first, last, before);
    std::__sort(cut, last, splits, before);
    last = cut;
  }
  std::__insertion_sort(first, last, before);
}
int __most_splits(ptrdiff_t length) { return length < 2 ? 0 : 2 + __most_splits(length / 2); }
template <class It, class Order = less<>> void sort(It first, It last, Order before = Order()) {
  std::__sort(first, last, __most_splits(last - first), before);
}
template <class It, class Order = less<>> void nth_element(It first, It wanted, It last, Order before = Order()) {
  if (wanted == last) return;
  for (int splits = __most_splits(last - first); last - first > 3; splits--) {
    if (splits == 0) return std::partial_sort(first, wanted + 1, last, before);
    It cut = std::__split_at_pivot(first, last, before);
    (wanted < cut ? last : first) = cut;
  }
  std::__insertion_sort(first, last, before);
}

template <class It, class Order = less<>> void inplace_merge(It first, It middle, It last, Order before = Order()) {
  typedef __value_of<It> T;
  T *spare = allocator<T>().allocate(std::distance(first, middle)), *spare_end = spare;
  for (It at = first; at != middle; ++at) ::new (spare_end++) T(std::move(*at));
  for (T *left = spare; left != spare_end; ++first) {
    if (middle != last && before(*middle, *left)) *first = std::move(*middle), ++middle;
    else *first = std::move(*left++);
  }
  std::destroy(spare, spare_end);
  allocator<T>().deallocate(spare, spare_end - spare);
}
template <class It, class Order = less<>> void stable_sort(It first, It last, Order before = Order()) {
  if (last - first <= 16) return std::__insertion_sort(first, last, before);
  It middle = first + (last - first) / 2;
  std::stable_sort(first, middle, before);
  std::stable_sort(middle, last, before);
  std::inplace_merge(first, middle, last, before);
}
