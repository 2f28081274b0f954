// `<deque>`, and the adaptors of `<queue>` and `<stack>`.

@in std

// A place in a row of blocks.
template <class T> struct __block_position {
  static constexpr size_t block_length = 64;
  T *const *blocks;
  size_t index;

  T &operator*() const { return blocks[index / block_length][index % block_length]; }
  __block_position operator+(ptrdiff_t steps) const { return {blocks, index + steps}; }
  ptrdiff_t operator-(const __block_position &other) const { return index - other.index; }
  bool operator==(const __block_position &other) const { return index == other.index; }
  bool operator<(const __block_position &other) const { return index < other.index; }
};

// Elements never move when it grows or shrinks at an end.
template <class T> class deque : public __indexed_sequence<deque<T>, T, __block_position<T>> {
  typedef __block_position<T> Position;
  // A block is null until it is needed.
  vector<T *> blocks_;
  size_t start_ = 0, size_ = 0;

  Position position(size_t index) const { return {blocks_.data(), start_ + index}; }
  T *storage_for(size_t index) {
    T *&block = blocks_[index / Position::block_length];
    if (!block) block = allocator<T>().allocate(Position::block_length);
    return block + index % Position::block_length;
  }
  // Puts the blocks that are in use in the middle of the row, with as many on either side.
  void make_room() {
    size_t first_used = start_ / Position::block_length, used = size_ / Position::block_length + 2;
    std::rotate(blocks_.begin(), blocks_.begin() + first_used, blocks_.end());
    if (blocks_.size() < 3 * used) blocks_.resize(3 * used);
    std::rotate(blocks_.begin(), blocks_.end() - used, blocks_.end());
    start_ = used * Position::block_length + start_ % Position::block_length;
  }
  size_t checked(size_t index) const {
    if (index >= size_)
      __throw_out_of_range("deque::_M_range_check: __n (which is %zu)>= this->size() (which is %zu)", index, size_);
    return index;
  }

 public:
  typedef __random_iterator<T, Position> iterator;
  typedef __random_iterator<const T, Position> const_iterator;

  deque() {}
  explicit deque(size_t length) { resize(length); }
  deque(size_t length, const T &value) { resize(length, value); }
  deque(initializer_list<T> values) { append(values.begin(), values.end()); }
  template <class It, class = __if_iterator<It>> deque(It first, It last) { append(first, last); }
  deque(const deque &other) { append(other.begin(), other.end()); }
  deque(deque &&other) { swap(other); }
  ~deque() {
    truncate(0);
    for (T *block : blocks_) allocator<T>().deallocate(block, Position::block_length);
  }
  deque &operator=(deque other) { return swap(other), *this; }
  void swap(deque &other) {
    blocks_.swap(other.blocks_), std::swap(start_, other.start_), std::swap(size_, other.size_);
  }

  size_t size() const { return size_; }
  iterator begin() { return iterator(position(0)); }
  iterator end() { return iterator(position(size_)); }
  T &operator[](size_t index) { return *position(index); }
  T &at(size_t index) { return *position(checked(index)); }
  const_iterator begin() const { return const_iterator(position(0)); }
  const_iterator end() const { return const_iterator(position(size_)); }
  const T &operator[](size_t index) const { return *position(index); }
  const T &at(size_t index) const { return *position(checked(index)); }

  template <class... Arguments> T &emplace_back(Arguments &&...arguments) {
    if (start_ + size_ == blocks_.size() * Position::block_length) make_room();
    ::new (storage_for(start_ + size_)) T(std::forward<Arguments>(arguments)...);
    return *position(size_++);
  }
  template <class... Arguments> T &emplace_front(Arguments &&...arguments) {
    if (start_ == 0) make_room();
    ::new (storage_for(start_ - 1)) T(std::forward<Arguments>(arguments)...);
    return start_--, size_++, *position(0);
  }
  void push_front(T value) { emplace_front(std::move(value)); }
  void pop_back() { std::destroy_at(&*position(--size_)); }
  void pop_front() { std::destroy_at(&*position(0)), start_++, size_--; }
  template <class... Value> void resize(size_t length, const Value &...value) {
    truncate(length);
    while (size_ < length) emplace_back(value...);
  }

  void truncate(size_t length) {
    while (size_ > length) pop_back();
  }
  template <class It> void append(It first, It last) {
    for (; first != last; ++first) emplace_back(*first);
  }
};

template <class Container> class __adaptor {
 protected:
  Container c;

 public:
  typedef Container container_type;
  typedef typename Container::value_type value_type;
  typedef size_t size_type;

  explicit __adaptor(Container elements = Container()) : c(std::move(elements)) {}
  size_t size() const { return c.size(); }
  bool empty() const { return c.empty(); }
  void push(value_type value) { c.push_back(std::move(value)); }
  template <class... Arguments> void emplace(Arguments &&...arguments) {
    c.emplace_back(std::forward<Arguments>(arguments)...);
  }
  void swap(__adaptor &other) { c.swap(other.c); }
};
template <class T, class Container = deque<T>> struct queue : __adaptor<Container> {
  queue() {}
  explicit queue(Container elements) : __adaptor<Container>(std::move(elements)) {}
  T &front() { return this->c.front(); }
  T &back() { return this->c.back(); }
  const T &front() const { return this->c.front(); }
  const T &back() const { return this->c.back(); }
  void pop() { this->c.pop_front(); }
};
template <class T, class Container = deque<T>> struct stack : __adaptor<Container> {
  stack() {}
  explicit stack(Container elements) : __adaptor<Container>(std::move(elements)) {}
  T &top() { return this->c.back(); }
  const T &top() const { return this->c.back(); }
  void pop() { this->c.pop_back(); }
};
template <class T, class Container = vector<T>, class Order = less<T>>
  class priority_queue : public __adaptor<Container> {
  Order before_;

 public:
  priority_queue() : before_() {}
  explicit priority_queue(const Order &before, Container elements = Container())
      : __adaptor<Container>(std::move(elements)), before_(before) {
    std::make_heap(this->c.begin(), this->c.end(), before_);
  }
  template <class It, class = __if_iterator<It>> priority_queue(It first, It last, const Order &before = Order())
      : priority_queue(before, Container(first, last)) {}

  const T &top() const { return this->c.front(); }
  void push(T value) { emplace(std::move(value)); }
  template <class... Arguments> void emplace(Arguments &&...arguments) {
    this->c.emplace_back(std::forward<Arguments>(arguments)...);
    std::push_heap(this->c.begin(), this->c.end(), before_);
  }
  void pop() { std::pop_heap(this->c.begin(), this->c.end(), before_), this->c.pop_back(); }
};
