// `<vector>`. It grows as libstdc++'s does. `vector<bool>` holds plain `bool`s.

@in std

// What a vector or a deque has once it can grow and shrink at its back.
template <class Container, class T, class Position> struct __indexed_sequence
  : __container<Container, T, __random_iterator<T, Position>, __random_iterator<const T, Position>> {
  typedef __random_iterator<T, Position> iterator;
  typedef __random_iterator<const T, Position> const_iterator;

  void push_back(const T &value) { self().emplace_back(value); }
  void push_back(T &&value) { self().emplace_back(std::move(value)); }
  void clear() { self().truncate(0); }

  void assign(size_t length, T value) { clear(), self().resize(length, value); }
  void assign(initializer_list<T> values) { assign(values.begin(), values.end()); }
  template <class It, class = __if_iterator<It>> void assign(It first, It last) { clear(), self().append(first, last); }

  template <class... Arguments> iterator emplace(const_iterator at, Arguments &&...arguments) {
    return insert_by(at, [&] { self().emplace_back(std::forward<Arguments>(arguments)...); });
  }
  iterator insert(const_iterator at, const T &value) { return emplace(at, value); }
  iterator insert(const_iterator at, T &&value) { return emplace(at, std::move(value)); }
  iterator insert(const_iterator at, size_t length, const T &value) {
    return insert_by(at, [&] { self().resize(self().size() + length, value); });
  }
  iterator insert(const_iterator at, initializer_list<T> values) { return insert(at, values.begin(), values.end()); }
  template <class It, class = __if_iterator<It>> iterator insert(const_iterator at, It first, It last) {
    return insert_by(at, [&] { self().append(first, last); });
  }
  iterator erase(const_iterator at) { return erase(at, at + 1); }
  iterator erase(const_iterator first, const_iterator last) {
    if (first != last) self().truncate(std::move(iterator(last.at), self().end(), iterator(first.at)) - self().begin());
    return iterator(first.at);
  }

 private:
  Container &self() { return static_cast<Container &>(*this); }
  template <class Append> iterator insert_by(const_iterator at, Append append) {
    ptrdiff_t index = at - self().begin(), old_size = self().size();
    append();
    std::rotate(self().begin() + index, self().begin() + old_size, self().end());
    return self().begin() + index;
  }
};

template <class T, class Allocator = allocator<T>>
  class vector : public __indexed_sequence<vector<T, Allocator>, T, T *> {
  T *first_ = nullptr, *last_ = nullptr, *room_end_ = nullptr;
  Allocator allocator_;

  // `construct` makes the element that follows the old ones, which it may still read.
  template <class Construct> void relocate(size_t room, Construct construct) {
    if (room > this->max_size()) throw length_error("cannot create std::vector larger than max_size()");
    size_t length = size();
    T *block = allocator_.allocate(room);
    construct(block + length);
    if constexpr (__is_trivially_copyable(T)) {
      if (length) __clscope_copy(block, first_, length * sizeof(T));
    } else {
      for (size_t i = 0; i < length; i++) ::new (block + i) T(std::move(first_[i]));
    }
    release();
    first_ = block, last_ = block + length, room_end_ = block + room;
  }
  void release() {
    std::destroy(first_, last_);
    if (first_) allocator_.deallocate(first_, capacity());
  }
  void grow_to(size_t length) {
    if (length > capacity()) reserve(length > 2 * size() ? length : 2 * size());
  }
  size_t checked(size_t index) const {
    if (index >= size())
      __throw_out_of_range("vector::_M_range_check: __n (which is %zu) >= this->size() (which is %zu)", index, size());
    return index;
  }

 public:
  typedef __random_iterator<T, T *> iterator;
  typedef __random_iterator<const T, T *> const_iterator;
  typedef Allocator allocator_type;

  vector() {}
  explicit vector(const Allocator &source) : allocator_(source) {}
  explicit vector(size_t length) { resize(length); }
  vector(size_t length, const T &value, const Allocator &source = Allocator()) : allocator_(source) {
    resize(length, value);
  }
  vector(initializer_list<T> values) { append(values.begin(), values.end()); }
  template <class It, class = __if_iterator<It>> vector(It first, It last) { append(first, last); }
  vector(const vector &other) : allocator_(other.allocator_) { append(other.first_, other.last_); }
  vector(vector &&other) : allocator_(other.allocator_) { swap(other); }
  ~vector() { release(); }
  vector &operator=(const vector &other) {
    if (this != &other) this->assign(other.first_, other.last_);
    return *this;
  }
  vector &operator=(vector &&other) { return vector(std::move(other)).swap(*this), *this; }
  vector &operator=(initializer_list<T> values) { return this->assign(values), *this; }
  void swap(vector &other) {
    std::swap(first_, other.first_), std::swap(last_, other.last_), std::swap(room_end_, other.room_end_);
  }

  size_t size() const { return last_ - first_; }
  size_t capacity() const { return room_end_ - first_; }
  T *data() { return first_; }
  iterator begin() { return iterator(first_); }
  iterator end() { return iterator(last_); }
  T &operator[](size_t index) { return first_[index]; }
  T &at(size_t index) { return first_[checked(index)]; }
  const T *data() const { return first_; }
  const_iterator begin() const { return const_iterator(first_); }
  const_iterator end() const { return const_iterator(last_); }
  const T &operator[](size_t index) const { return first_[index]; }
  const T &at(size_t index) const { return first_[checked(index)]; }

  void reserve(size_t room) {
    if (room > capacity()) relocate(room, [](T *) {});
  }
  void shrink_to_fit() {
    if (last_ != room_end_) relocate(size(), [](T *) {});
  }
  template <class... Arguments> T &emplace_back(Arguments &&...arguments) {
    if (last_ != room_end_) ::new (last_) T(std::forward<Arguments>(arguments)...);
    else relocate(size() ? 2 * size() : 1, [&](T *place) { ::new (place) T(std::forward<Arguments>(arguments)...); });
    return *last_++;
  }
  void pop_back() { (--last_)->~T(); }
  void resize(size_t length) {
    if (length <= size()) return truncate(length);
    grow_to(length);
    if constexpr (is_scalar<T>::value) __clscope_fill(last_, 0, (length - size()) * sizeof(T)), last_ = first_ + length;
    for (; last_ != first_ + length; ++last_) ::new (last_) T();
  }
  void resize(size_t length, T value) {
    if (length <= size()) return truncate(length);
    grow_to(length);
    for (T *at = last_, *stop = last_ = first_ + length; at != stop; ++at) ::new (at) T(value);
  }

  void truncate(size_t length) { std::destroy(first_ + length, last_), last_ = first_ + length; }
  template <class It> void append(It first, It last) {
    if constexpr (__is_iterator_of<It, forward_iterator_tag>) grow_to(size() + std::distance(first, last));
    if constexpr (__is_convertible(It, const T *) && __is_same(__value_of<It>, T) && __is_trivially_copyable(T)) {
      if (first != last) __clscope_copy(last_, first, (last - first) * sizeof(T)), last_ += last - first;
    } else {
      for (; first != last; ++first) emplace_back(*first);
    }
  }
};

@with vector
template <class T> vector(initializer_list<T>) -> vector<T>;
template <class T> vector(size_t, T) -> vector<T>;
template <class It, class = __if_iterator<It>> vector(It, It) -> vector<__value_of<It>>;
