// `<span>`, which libcu++ has for C++17 too. Its length is always a value, and never part of its type.

@in std

template <class T> class span {
  T *data_ = nullptr;
  size_t size_ = 0;

  public:
  typedef T element_type;
  typedef remove_cv_t<T> value_type;
  typedef T *iterator;

  constexpr span() {}
  constexpr span(T *first, size_t count) : data_(first), size_(count) {}
  template <size_t N> constexpr span(T (&all)[N]) : data_(all), size_(N) {}
  template <class Container, class = enable_if_t<__is_convertible(decltype(declval<Container &>().data()), T *)>>
  constexpr span(Container &&all) : data_(all.data()), size_(all.size()) {}

  constexpr T *data() const { return data_; }
  constexpr size_t size() const { return size_; }
  constexpr size_t size_bytes() const { return size_ * sizeof(T); }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T *begin() const { return data_; }
  constexpr T *end() const { return data_ + size_; }
  constexpr T &operator[](size_t index) const { return data_[index]; }
  constexpr T &front() const { return data_[0]; }
  constexpr T &back() const { return data_[size_ - 1]; }
  constexpr span first(size_t count) const { return span(data_, count); }
  constexpr span last(size_t count) const { return span(end() - count, count); }
  constexpr span subspan(size_t start) const { return last(size_ - start); }
  constexpr span subspan(size_t start, size_t count) const { return span(data_ + start, count); }
};
