// `<list>`, and the ring of nodes that maps and sets also keep their elements in.

@in std

struct __link {
  __link *before = this, *after = this;

  void insert_before(__link *at) { before = at->before, after = at, before->after = this, at->before = this; }
  void unlink() { before->after = after, after->before = before, before = after = this; }
};
template <class T> struct __node : __link {
  T value;

  template <class... Arguments> __node(Arguments &&...arguments) : value(std::forward<Arguments>(arguments)...) {}
};

// `Node` has a `value`.
template <class T, class Node> struct __link_iterator : iterator<bidirectional_iterator_tag, T> {
  __link *at;

  __link_iterator() : at(nullptr) {}
  explicit __link_iterator(const __link *at) : at((__link *)at) {}
  template <class U, class = enable_if_t<__is_same(const U, T)>>
  __link_iterator(const __link_iterator<U, Node> &other) : at(other.at) {}

  T &operator*() const { return static_cast<Node *>(at)->value; }
  T *operator->() const { return std::addressof(**this); }
  __link_iterator &operator++() { return at = at->after, *this; }
  __link_iterator &operator--() { return at = at->before, *this; }
  __link_iterator operator++(int) { return __link_iterator(std::exchange(at, +at->after)); }
  __link_iterator operator--(int) { return __link_iterator(std::exchange(at, +at->before)); }
  template <class U> bool operator==(const __link_iterator<U, Node> &other) const { return at == other.at; }
  template <class U> bool operator!=(const __link_iterator<U, Node> &other) const { return at != other.at; }
};

// Owns its nodes. `end_` closes the ring, and has no value.
template <class T, class Node> class __ring
  : public __container<__ring<T, Node>, T, __link_iterator<T, Node>, __link_iterator<const T, Node>> {
 public:
  typedef __link_iterator<T, Node> iterator;
  typedef __link_iterator<const T, Node> const_iterator;

  __ring() {}
  __ring(const __ring &) = delete;
  ~__ring() { clear(); }

  size_t size() const { return size_; }
  iterator begin() { return iterator(end_.after); }
  iterator end() { return iterator(&end_); }
  const_iterator begin() const { return const_iterator(end_.after); }
  const_iterator end() const { return const_iterator(&end_); }
  void clear() {
    while (size_) delete detach(end_.after);
  }
  void swap(__ring &other) {
    __link spare;
    replace_end(end_, spare), replace_end(other.end_, end_), replace_end(spare, other.end_);
    std::swap(size_, other.size_);
  }

 protected:
  __link end_;
  size_t size_ = 0;

  iterator attach(Node *node, __link *at) { return node->insert_before(at), size_++, iterator(node); }
  Node *detach(__link *node) { return node->unlink(), size_--, static_cast<Node *>(node); }
  static void replace_end(__link &old, __link &unlinked) { unlinked.insert_before(&old), old.unlink(); }
};

template <class T> class list : public __ring<T, __node<T>> {
 public:
  typedef __link_iterator<T, __node<T>> iterator;
  typedef __link_iterator<const T, __node<T>> const_iterator;

  list() {}
  explicit list(size_t length) { resize(length); }
  list(size_t length, const T &value) { resize(length, value); }
  list(initializer_list<T> values) : list(values.begin(), values.end()) {}
  template <class It, class = __if_iterator<It>> list(It first, It last) { insert(this->end(), first, last); }
  list(const list &other) : list(other.begin(), other.end()) {}
  list(list &&other) { this->swap(other); }
  list &operator=(list other) { return this->swap(other), *this; }
  template <class A, class B> void assign(A a, B b) { *this = list(a, b); }

  template <class... Arguments> iterator emplace(const_iterator at, Arguments &&...arguments) {
    return this->attach(new __node<T>(std::forward<Arguments>(arguments)...), at.at);
  }
  template <class... Arguments> T &emplace_back(Arguments &&...arguments) {
    return *emplace(this->end(), std::forward<Arguments>(arguments)...);
  }
  template <class... Arguments> T &emplace_front(Arguments &&...arguments) {
    return *emplace(this->begin(), std::forward<Arguments>(arguments)...);
  }
  void push_back(T value) { emplace_back(std::move(value)); }
  void push_front(T value) { emplace_front(std::move(value)); }
  iterator insert(const_iterator at, T value) { return emplace(at, std::move(value)); }
  template <class It, class = __if_iterator<It>> iterator insert(const_iterator at, It first, It last) {
    __link *previous = at.at->before;
    for (; first != last; ++first) emplace(at, *first);
    return iterator(previous->after);
  }
  iterator erase(const_iterator at) { return erase(at, std::next(at)); }
  iterator erase(const_iterator first, const_iterator last) {
    while (first != last) delete this->detach(first++.at);
    return iterator(last.at);
  }
  void pop_back() { delete this->detach(this->end_.before); }
  void pop_front() { delete this->detach(this->end_.after); }
  template <class... Value> void resize(size_t length, const Value &...value) {
    while (this->size_ > length) pop_back();
    while (this->size_ < length) emplace_back(value...);
  }

  void splice(const_iterator at, list &from, const_iterator moved) {
    if (at != moved) this->attach(from.detach(moved.at), at.at);
  }
  void splice(const_iterator at, list &from) {
    while (!from.empty()) splice(at, from, from.begin());
  }
  template <class Test> void remove_if(Test test) {
    for (iterator at = this->begin(); at != this->end();) at = test(*at) ? erase(at) : std::next(at);
  }
  void remove(T value) { remove_if([&](const T &x) { return x == value; }); }
  void unique() { erase(std::unique(this->begin(), this->end()), this->end()); }
  void reverse() {
    __link *at = &this->end_;
    do std::swap(at->before, at->after);
    while ((at = at->before) != &this->end_);
  }
  template <class Order = less<>> void merge(list &from, Order before = Order()) {
    for (iterator at = this->begin(); !from.empty();) {
      if (at == this->end() || before(from.front(), *at)) splice(at, from, from.begin());
      else ++at;
    }
  }
  template <class Order = less<>> void sort(Order before = Order()) {
    if (this->size_ < 2) return;
    list later;
    while (later.size() < this->size_) later.splice(later.begin(), *this, --this->end());
    sort(before), later.sort(before), merge(later, before);
  }
};
