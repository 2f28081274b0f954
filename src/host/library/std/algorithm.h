// `<algorithm>`: searches, copies and rearrangements. `sorting.h` has those that need an order.

@in std

template <class It, class F> constexpr F for_each(It first, It last, F action) {
  for (; first != last; ++first) action(*first);
  return action;
}
template <class It, class Count, class F> constexpr It for_each_n(It first, Count count, F action) {
  for (; count > 0; --count, ++first) action(*first);
  return first;
}
template <class It, class Test> constexpr It find_if(It first, It last, Test test) {
  while (first != last && !test(*first)) ++first;
  return first;
}
template <class It, class Test> constexpr It find_if_not(It first, It last, Test test) {
  while (first != last && test(*first)) ++first;
  return first;
}
template <class It, class T> constexpr It find(It first, It last, const T &value) {
  while (first != last && !(*first == value)) ++first;
  return first;
}

@for F,G,O = all_of,find_if_not,== | any_of,find_if,!= | none_of,find_if,==
template <class It, class Test> constexpr bool $F(It first, It last, Test test) {
  return std::$G(first, last, test) $O last;
}

@for F,E = count,*first == wanted | count_if,wanted(*first)
template <class It, class Wanted> constexpr ptrdiff_t $F(It first, It last, Wanted wanted) {
  ptrdiff_t found = 0;
  for (; first != last; ++first) found += $E ? 1 : 0;
  return found;
}

template <class A, class B, class Same = equal_to<>, class = invoke_result_t<Same &, __value_of<A>, __value_of<B>>>
  constexpr pair<A, B> mismatch(A first, A last, B other, Same same = Same()) {
  while (first != last && same(*first, *other)) ++first, ++other;
  return pair<A, B>(first, other);
}
template <class A, class B, class Same = equal_to<>, class = invoke_result_t<Same &, __value_of<A>, __value_of<B>>>
  constexpr bool equal(A first, A last, B other, Same same = Same()) {
  return std::mismatch(first, last, other, same).first == last;
}
template <class A, class B, class Same = equal_to<>>
  constexpr bool equal(A first, A last, B other, B other_last, Same same = Same()) {
  return std::distance(first, last) == std::distance(other, other_last) && std::equal(first, last, other, same);
}
template <class A, class B> constexpr A search(A first, A last, B wanted, B wanted_last) {
  for (ptrdiff_t spare = std::distance(first, last) - std::distance(wanted, wanted_last); spare >= 0; spare--, ++first)
    if (std::equal(wanted, wanted_last, first)) return first;
  return last;
}
template <class It, class Same = equal_to<>> constexpr It adjacent_find(It first, It last, Same same = Same()) {
  if (first == last) return last;
  for (It after = first; ++after != last; first = after)
    if (same(*first, *after)) return first;
  return last;
}

@for F,E = copy,*first | move,std::move(*first)
template <class It, class Out> constexpr Out $F(It first, It last, Out out) {
  for (; first != last; ++first, ++out) *out = $E;
  return out;
}

@for F,E = copy,*--last | move,std::move(*--last)
template <class It, class Out> constexpr Out $F_backward(It first, It last, Out out) {
  while (first != last) *--out = $E;
  return out;
}

template <class It, class Out> constexpr Out copy_n(It first, ptrdiff_t length, Out out) {
  for (; length > 0; ++out) {
    *out = *first;
    // An iterator of a stream would read one value too many.
    if (--length > 0) ++first;
  }
  return out;
}
template <class It, class Out, class Test> constexpr Out copy_if(It first, It last, Out out, Test test) {
  for (; first != last; ++first)
    if (test(*first)) *out = *first, ++out;
  return out;
}
template <class It, class Out, class F> constexpr Out transform(It first, It last, Out out, F change) {
  for (; first != last; ++first, ++out) *out = change(*first);
  return out;
}
template <class A, class B, class Out, class F> constexpr Out transform(A first, A last, B other, Out out, F combine) {
  for (; first != last; ++first, ++other, ++out) *out = combine(*first, *other);
  return out;
}

@for F,E = fill,source | generate,source()
template <class It, class Source> constexpr void $F(It first, It last, Source source) {
  for (; first != last; ++first) *first = $E;
}
template <class Out, class Source> constexpr Out $F_n(Out out, ptrdiff_t length, Source source) {
  for (; length > 0; length--, ++out) *out = $E;
  return out;
}

@for S,E = ,*first == unwanted | _if,unwanted(*first)
template <class It, class Unwanted, class T>
  constexpr void replace$S(It first, It last, Unwanted unwanted, const T &value) {
  for (; first != last; ++first)
    if ($E) *first = value;
}
template <class It, class Unwanted> constexpr It remove$S(It first, It last, Unwanted unwanted) {
  It out = first;
  for (; first != last; ++first) {
    if ($E) continue;
    if (out != first) *out = std::move(*first);
    ++out;
  }
  return out;
}

template <class It, class Same = equal_to<>> constexpr It unique(It first, It last, Same same = Same()) {
  if (first == last) return last;
  It kept = first;
  while (++first != last)
    if (!same(*kept, *first) && ++kept != first) *kept = std::move(*first);
  return ++kept;
}

template <class A, class B> constexpr void iter_swap(A a, B b) { swap(*a, *b); }
template <class A, class B> constexpr B swap_ranges(A first, A last, B other) {
  for (; first != last; ++first, ++other) std::iter_swap(first, other);
  return other;
}
template <class It> constexpr void reverse(It first, It last) {
  for (; first != last && first != --last; ++first) std::iter_swap(first, last);
}
template <class It, class Out> constexpr Out reverse_copy(It first, It last, Out out) {
  for (; first != last; ++out) *out = *--last;
  return out;
}
template <class It> constexpr It rotate(It first, It middle, It last) {
  if (first != middle && middle != last)
    std::reverse(first, middle), std::reverse(middle, last), std::reverse(first, last);
  return std::next(first, std::distance(middle, last));
}

template <class It, class Test> constexpr It partition(It first, It last, Test test) {
  for (;; ++first) {
    first = std::find_if_not(first, last, test);
    do {
      if (first == last || first == --last) return first;
    } while (!test(*last));
    std::iter_swap(first, last);
  }
}
template <class It, class Test> It stable_partition(It first, It last, Test test) {
  ptrdiff_t length = std::distance(first, last);
  if (length < 2) return length == 1 && test(*first) ? last : first;
  It middle = std::next(first, length / 2), left = std::stable_partition(first, middle, test);
  return std::rotate(left, middle, std::stable_partition(middle, last, test));
}
template <class It, class Test> constexpr bool is_partitioned(It first, It last, Test test) {
  return std::none_of(std::find_if_not(first, last, test), last, test);
}
template <class It, class Test> constexpr It partition_point(It first, It last, Test test) {
  for (ptrdiff_t length = std::distance(first, last); length > 0;) {
    It middle = std::next(first, length / 2);
    if (test(*middle)) first = ++middle, length -= length / 2 + 1;
    else length /= 2;
  }
  return first;
}
template <class A, class B> bool is_permutation(A first, A last, B other) {
  B other_last = std::next(other, std::distance(first, last));
  return std::all_of(first, last, [&](const auto &x) {
    return std::count(first, last, x) == std::count(other, other_last, x);
  });
}

template <class It> void random_shuffle(It first, It last) {
  for (ptrdiff_t i = 1; i < last - first; i++) std::iter_swap(first + i, first + __clscope_rand() % (i + 1));
}
