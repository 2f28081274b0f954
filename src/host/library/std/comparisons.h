// The comparisons of containers.

@in std

@for C = vector deque list set multiset map multimap
@with $C
template <class... A> bool operator==(const $C<A...> &a, const $C<A...> &b) {
  return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin());
}
template <class... A> bool operator<(const $C<A...> &a, const $C<A...> &b) {
  return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end());
}

@for C = vector deque list set multiset map multimap
@for O,E = !=,!(a == b) | >,b < a | <=,!(b < a) | >=,!(a < b)
@with $C
template <class... A> bool operator$O(const $C<A...> &a, const $C<A...> &b) { return $E; }

@for C,K = unordered_set,x | unordered_map,x.first
@with $C
template <class... A> bool operator==(const $C<A...> &a, const $C<A...> &b) {
  auto is_in_b = [&](const auto &x) { return b.contains($K) && *b.find($K) == x; };
  return a.size() == b.size() && std::all_of(a.begin(), a.end(), is_in_b);
}
template <class... A> bool operator!=(const $C<A...> &a, const $C<A...> &b) { return !(a == b); }
