// `<map>`, `<set>`, `<unordered_map>` and `<unordered_set>`.
//
// Each is a ring of its elements, in the order of iteration, with an index: a tree or a table of buckets. An index has
// `find`, `add`, `remove` and `clear`, and `__associative` builds the rest on those.

@in std

// A set's element is its key, and a map's is a pair.
template <class Key, class T> const Key &__key_of(const T &element) {
  if constexpr (__is_same(const T, const Key)) return element;
  else return element.first;
}

template <class T> struct __tree_node : __node<T> {
  __tree_node *parent = nullptr, *children[2] = {};
  unsigned priority;

  template <class... Arguments>
  __tree_node(Arguments &&...arguments) : __node<T>(std::forward<Arguments>(arguments)...) {}
};

// A treap: a search tree that is also a heap of random priorities, which keep it shallow.
template <class Key, class T, class Order> class __tree : public __ring<T, __tree_node<T>> {
 protected:
  typedef __tree_node<T> Node;
  typedef __link_iterator<T, Node> Place;
  Node *root_ = nullptr;
  unsigned long random_ = 1;
  Order before_;

  explicit __tree(const Order &before) : before_(before) {}
  Order settings() const { return before_; }
  bool is_same_key(const Key &a, const Key &b) const { return !before_(a, b) && !before_(b, a); }

  Node *&pointer_to(Node *node) {
    return node->parent ? node->parent->children[node->parent->children[1] == node] : root_;
  }
  void rotate_up(Node *node) {
    Node *parent = node->parent;
    bool side = parent->children[1] == node;
    Node *inner = parent->children[side] = node->children[!side];
    if (inner) inner->parent = parent;
    pointer_to(parent) = node;
    node->parent = parent->parent, node->children[!side] = parent, parent->parent = node;
  }
  Place bound(const Key &key, bool is_upper) const {
    const __link *found = &this->end_;
    for (Node *node = root_; node;) {
      const Key &own = std::__key_of<Key>(node->value);
      bool is_beyond = is_upper ? before_(key, own) : !before_(own, key);
      if (is_beyond) found = node;
      node = node->children[!is_beyond];
    }
    return Place(found);
  }
  Place add(Node *node) {
    Place next = bound(std::__key_of<Key>(node->value), true);
    // Of two neighbours in the ring, one has no child on the side of the other.
    bool is_left_child = next.at != &this->end_ && !static_cast<Node *>(next.at)->children[0];
    if (root_) node->parent = static_cast<Node *>(is_left_child ? next.at : next.at->before);
    (root_ ? node->parent->children[!is_left_child] : root_) = node;
    node->priority = (random_ = random_ * 6364136223846793005 + 1) >> 32;
    while (node->parent && node->parent->priority < node->priority) rotate_up(node);
    return this->attach(node, next.at);
  }
  void remove(Node *node) {
    while (node->children[0] || node->children[1]) {
      Node *left = node->children[0], *right = node->children[1];
      rotate_up(!right || (left && left->priority > right->priority) ? left : right);
    }
    pointer_to(node) = nullptr;
    delete this->detach(node);
  }
  void copy_from(const __tree &other) {
    for (const T &value : other) add(new Node(value));
  }

 public:
  Place lower_bound(const Key &key) const { return bound(key, false); }
  Place upper_bound(const Key &key) const { return bound(key, true); }
  Place find(const Key &key) const {
    Place found = lower_bound(key);
    return found != this->end() && is_same_key(std::__key_of<Key>(*found), key) ? found : Place(&this->end_);
  }
  void clear() { __ring<T, Node>::clear(), root_ = nullptr; }
  void swap(__tree &other) {
    __ring<T, Node>::swap(other), std::swap(root_, other.root_), std::swap(random_, other.random_);
  }
};

template <class T> struct __hashed_node : __node<T> {
  size_t code;

  template <class... Arguments>
  __hashed_node(Arguments &&...arguments) : __node<T>(std::forward<Arguments>(arguments)...) {}
};

// A prime that is at least `least`. For a table that grows by doubling, it is the one that libstdc++ takes.
size_t __bucket_count_for(size_t least) {
  const size_t by_doubling[] = {59, 127, 257, 541, 1109, 2357, 5087, 10273, 20753, 42043, 85229, 172933, 351061, 712697,
      1447153, 2938679};
  for (size_t i = 0; i + 1 < sizeof by_doubling / sizeof(size_t); i++)
    if (least == 2 * by_doubling[i]) return by_doubling[i + 1];
  for (size_t candidate = least < 2 ? 2 : least;; candidate++) {
    size_t divisor = 2;
    while (divisor * divisor <= candidate && candidate % divisor) divisor++;
    if (divisor * divisor > candidate) return candidate;
  }
}

// A bucket's nodes are neighbours in the ring. As in libstdc++, a node goes to the front of its bucket, or to that of
// the ring if its bucket is empty.
template <class Key, class T, class Hash, class Same> class __table : public __ring<T, __hashed_node<T>> {
 protected:
  typedef __hashed_node<T> Node;
  typedef __link_iterator<T, Node> Place;
  // The first node of each.
  vector<Node *> buckets_;
  Hash hash_;

  explicit __table(const Hash &hasher) : hash_(hasher) {}
  Hash settings() const { return hash_; }
  bool is_same_key(const Key &a, const Key &b) const { return Same()(a, b); }

  Node *next_in_bucket(Node *node) const {
    if (node->after == &this->end_) return nullptr;
    Node *next = static_cast<Node *>(node->after);
    return next->code % buckets_.size() == node->code % buckets_.size() ? next : nullptr;
  }
  Place put_in_bucket(Node *node) {
    Node *old_first = std::exchange(buckets_[node->code % buckets_.size()], node);
    return this->attach(node, old_first ? old_first : this->end_.after);
  }
  Place add(Node *node) {
    if (this->size_ >= buckets_.size()) rehash(buckets_.empty() ? 13 : 2 * buckets_.size());
    node->code = hash_(std::__key_of<Key>(node->value));
    return put_in_bucket(node);
  }
  void remove(Node *node) {
    Node *&first = buckets_[node->code % buckets_.size()];
    if (first == node) first = next_in_bucket(node);
    delete this->detach(node);
  }
  void copy_from(const __table &other) {
    buckets_.resize(other.buckets_.size());
    for (auto at = other.rbegin(); at != other.rend(); ++at) add(new Node(*at));
  }

 public:
  Place find(const Key &key) const {
    size_t code = hash_(key);
    for (Node *node = this->size_ ? buckets_[code % buckets_.size()] : nullptr; node; node = next_in_bucket(node))
      if (node->code == code && is_same_key(std::__key_of<Key>(node->value), key)) return Place(node);
    return Place(&this->end_);
  }
  size_t bucket_count() const { return buckets_.empty() ? 1 : buckets_.size(); }
  void reserve(size_t length) { rehash(length); }
  void rehash(size_t least) {
    vector<Node *> nodes;
    while (this->size_) nodes.push_back(this->detach(this->end_.after));
    buckets_.assign(__bucket_count_for(least < nodes.size() ? nodes.size() : least), nullptr);
    for (Node *node : nodes) put_in_bucket(node);
  }
  void clear() { __ring<T, Node>::clear(), buckets_.assign(buckets_.size(), nullptr); }
  void swap(__table &other) { __ring<T, Node>::swap(other), buckets_.swap(other.buckets_); }
};

// `Settings` is the order or the hash.
template <class Key, class T, class Index, class Settings, bool IsUnique> class __associative : public Index {
 protected:
  typedef typename Index::Node Node;

 public:
  typedef Key key_type;
  typedef typename Index::iterator iterator;
  typedef typename Index::const_iterator const_iterator;
  typedef conditional_t<IsUnique, pair<iterator, bool>, iterator> Inserted;

  explicit __associative(const Settings &settings = Settings()) : Index(settings) {}
  explicit __associative(size_t buckets, const Settings &settings = Settings()) : Index(settings) {
    this->rehash(buckets);
  }
  __associative(initializer_list<T> values, const Settings &settings = Settings()) : Index(settings) { insert(values); }
  template <class It, class = __if_iterator<It>> __associative(It first, It last) : Index(Settings()) {
    insert(first, last);
  }
  __associative(const __associative &other) : Index(other.settings()) { this->copy_from(other); }
  __associative(__associative &&other) : Index(other.settings()) { this->swap(other); }
  __associative &operator=(__associative other) { return this->swap(other), *this; }

  template <class... Arguments> Inserted emplace(Arguments &&...arguments) {
    Node *node = new Node(std::forward<Arguments>(arguments)...);
    if constexpr (IsUnique) {
      iterator found = this->find(std::__key_of<Key>(node->value));
      if (found == this->end()) return Inserted(this->add(node), true);
      delete node;
      return Inserted(found, false);
    } else {
      return this->add(node);
    }
  }
  Inserted insert(T value) { return emplace(std::move(value)); }
  iterator insert(const_iterator, const T &value) { return insert(value), this->find(std::__key_of<Key>(value)); }
  void insert(initializer_list<T> values) { insert(values.begin(), values.end()); }
  template <class It, class = __if_iterator<It>> void insert(It first, It last) {
    for (; first != last; ++first) emplace(*first);
  }

  pair<iterator, iterator> equal_range(const Key &key) const {
    iterator first = this->find(key), last = first;
    while (last != this->end() && this->is_same_key(std::__key_of<Key>(*last), key)) ++last;
    return pair<iterator, iterator>(first, last);
  }
  size_t count(const Key &key) const {
    pair<iterator, iterator> found = equal_range(key);
    return std::distance(found.first, found.second);
  }
  bool contains(const Key &key) const { return this->find(key) != this->end(); }

  iterator erase(const_iterator at) { return erase(at, std::next(at)); }
  iterator erase(const_iterator first, const_iterator last) {
    while (first != last) this->remove(static_cast<Node *>(first++.at));
    return iterator(last.at);
  }
  size_t erase(const Key &key) {
    pair<iterator, iterator> found = equal_range(key);
    size_t old_size = this->size();
    return erase(found.first, found.second), old_size - this->size();
  }
};

@for N,U = set,true | multiset,false
template <class Key, class Order = less<Key>> struct $N : __associative<Key, Key, __tree<Key, Key, Order>, Order, $U> {
  using __associative<Key, Key, __tree<Key, Key, Order>, Order, $U>::__associative;
  $N() {}
};

template <class Key, class Hash = hash<Key>, class Same = equal_to<Key>> struct unordered_set
  : __associative<Key, Key, __table<Key, Key, Hash, Same>, Hash, true> {
  using __associative<Key, Key, __table<Key, Key, Hash, Same>, Hash, true>::__associative;
  unordered_set() {}
};

// `P` is the parameters after the key and the value, `A` their names, and `I` the index.
@for N,P,A,I,U = map,class Settings = less<Key>,Settings,__tree,true
  | multimap,class Settings = less<Key>,Settings,__tree,false
  | unordered_map,class Settings = hash<Key>\, class Same = equal_to<Key>,Settings\, Same,__table,true
template <class Key, class Value, $P> struct $N
  : __associative<Key, pair<const Key, Value>, $I<Key, pair<const Key, Value>, $A>, Settings, $U> {
  typedef Value mapped_type;
  using __associative<Key, pair<const Key, Value>, $I<Key, pair<const Key, Value>, $A>, Settings, $U>::__associative;
  $N() {}

  template <class... Arguments> auto try_emplace(const Key &key, Arguments &&...arguments) {
    auto found = this->find(key);
    return found != this->end() ? std::make_pair(found, false)
        : this->emplace(key, Value(std::forward<Arguments>(arguments)...));
  }
  auto insert_or_assign(const Key &key, Value value) {
    auto found = this->find(key);
    if (found == this->end()) return this->emplace(key, std::move(value));
    return found->second = std::move(value), std::make_pair(found, false);
  }
  Value &operator[](const Key &key) { return try_emplace(key).first->second; }
  Value &at(const Key &key) const {
    auto found = this->find(key);
    if (found == this->end()) throw out_of_range("$N::at");
    return found->second;
  }
};
