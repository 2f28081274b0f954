// `<string_view>` and `<string>`. A string is a view that owns its characters, so each search is written once.

@in std

class string_view {
 protected:
  const char *data_;
  size_t size_;

  size_t checked_start(size_t start) const {
    if (start > size_)
      __throw_out_of_range("basic_string::substr: __pos (which is %zu) > this->size() (which is %zu)", start, size_);
    return start;
  }
  size_t clamped(size_t start, size_t length) const { return length < size_ - start ? length : size_ - start; }
  bool has_at(size_t start, string_view part) const {
    return part.size_ <= size_ - start && __clscope_compare(data_ + start, part.data_, part.size_) == 0;
  }
  size_t first_from(size_t start, string_view among, bool is_wanted) const {
    for (size_t at = start; at < size_; at++)
      if ((memchr(among.data_, data_[at], among.size_) != nullptr) == is_wanted) return at;
    return npos;
  }
  size_t last_from(size_t start, string_view among, bool is_wanted) const {
    for (size_t at = start < size_ ? start + 1 : size_; at-- > 0;)
      if ((memchr(among.data_, data_[at], among.size_) != nullptr) == is_wanted) return at;
    return npos;
  }

 public:
  typedef char value_type;
  typedef size_t size_type;
  typedef __random_iterator<const char, char *> const_iterator;
  typedef std::reverse_iterator<const_iterator> const_reverse_iterator;
  static constexpr size_t npos = SIZE_MAX;

  constexpr string_view() : data_(""), size_(0) {}
  constexpr string_view(const char *first, size_t length) : data_(first), size_(length) {}
  constexpr string_view(const char *text) : data_(text), size_(0) {
    while (text[size_]) size_++;
  }

  constexpr size_t size() const { return size_; }
  constexpr size_t length() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr const char *data() const { return data_; }
  constexpr const char &operator[](size_t index) const { return data_[index]; }
  const char &at(size_t index) const {
    if (index >= size_)
      __throw_out_of_range("basic_string::at: __n (which is %zu) >= this->size() (which is %zu)", index, size_);
    return data_[index];
  }
  const char &front() const { return data_[0]; }
  const char &back() const { return data_[size_ - 1]; }
  const_iterator begin() const { return const_iterator((char *)data_); }
  const_iterator end() const { return begin() + size_; }
  const_iterator cbegin() const { return begin(); }
  const_iterator cend() const { return end(); }
  const_reverse_iterator rbegin() const { return const_reverse_iterator(end()); }
  const_reverse_iterator rend() const { return const_reverse_iterator(begin()); }

  void remove_prefix(size_t length) { data_ += length, size_ -= length; }
  void remove_suffix(size_t length) { size_ -= length; }
  string_view substr(size_t start = 0, size_t length = npos) const {
    return {data_ + checked_start(start), clamped(start, length)};
  }
  size_t copy(char *to, size_t length, size_t start = 0) const {
    string_view part = substr(start, length);
    return memmove(to, part.data_, part.size_), part.size_;
  }

  int compare(string_view other) const {
    int order = __clscope_compare(data_, other.data_, clamped(0, other.size_));
    return order ? order : size_ - other.size_;
  }
  int compare(size_t start, size_t length, string_view other) const { return substr(start, length).compare(other); }
  bool starts_with(string_view part) const { return has_at(0, part); }
  bool ends_with(string_view part) const { return part.size_ <= size_ && has_at(size_ - part.size_, part); }

  size_t find(string_view part, size_t start = 0) const {
    for (size_t at = start; at <= size_; at++)
      if (has_at(at, part)) return at;
    return npos;
  }
  size_t rfind(string_view part, size_t start = npos) const {
    for (size_t at = clamped(0, start) + 1; at-- > 0;)
      if (has_at(at, part)) return at;
    return npos;
  }
  size_t find_first_of(string_view among, size_t start = 0) const { return first_from(start, among, true); }
  size_t find_first_not_of(string_view among, size_t start = 0) const { return first_from(start, among, false); }
  size_t find_last_of(string_view among, size_t start = npos) const { return last_from(start, among, true); }
  size_t find_last_not_of(string_view among, size_t start = npos) const { return last_from(start, among, false); }
  size_t find(char c, size_t start = 0) const { return first_from(start, {&c, 1}, true); }
  size_t rfind(char c, size_t start = npos) const { return last_from(start, {&c, 1}, true); }
  size_t find_first_of(char c, size_t start = 0) const { return find(c, start); }
  size_t find_last_of(char c, size_t start = npos) const { return rfind(c, start); }
  size_t find_first_not_of(char c, size_t start = 0) const { return first_from(start, {&c, 1}, false); }
  size_t find_last_not_of(char c, size_t start = npos) const { return last_from(start, {&c, 1}, false); }
};

@for O = == != < > <= >=
@with string_view
bool operator$O(const string_view &a, const string_view &b) { return a.compare(b) $O 0; }

class string : public string_view {
  // With none, the string points at a literal.
  size_t capacity_ = 0;

  // Replaces some characters with room for `added` others, and gives that room.
  char *make_gap(size_t start, size_t removed, size_t added) {
    removed = clamped(checked_start(start), removed);
    if (added > max_size() - size_) throw length_error("basic_string::_M_create");
    size_t new_size = size_ - removed + added;
    if (new_size > capacity_) reserve(new_size > 2 * capacity_ ? new_size : 2 * capacity_);
    if (capacity_) __clscope_copy(data() + start + added, data_ + start + removed, size_ + 1 - start - removed);
    size_ = new_size;
    return data() + start;
  }
  void release() {
    if (capacity_) ::operator delete(data());
  }

 public:
  typedef __random_iterator<char, char *> iterator;
  typedef std::reverse_iterator<iterator> reverse_iterator;
  using string_view::at, string_view::back, string_view::begin, string_view::data, string_view::end, string_view::front;
  using string_view::operator[], string_view::rbegin, string_view::rend;

  string() {}
  string(const char *text) {
    if (!text) throw logic_error("basic_string: construction from null is not valid");
    append(text, strlen(text));
  }
  string(const char *first, size_t length) { append(first, length); }
  string(size_t length, char c) { append(length, c); }
  string(initializer_list<char> characters) { append(characters.begin(), characters.size()); }
  explicit string(string_view text) { append(text); }
  string(const string &other, size_t start, size_t length = npos) { append(other, start, length); }
  template <class It, class = __if_iterator<It>> string(It first, It last) { append(first, last); }
  string(const string &other) : string_view() { append(other); }
  string(string &&other) : string_view() { swap(other); }
  ~string() { release(); }
  string &operator=(string other) { return swap(other), *this; }
  string &operator=(initializer_list<char> characters) { return *this = string(characters); }
  string &operator=(char c) { return *this = string(1, c); }
  template <class... Arguments> string &assign(const Arguments &...arguments) { return *this = string(arguments...); }
  void swap(string &other) {
    std::swap(data_, other.data_), std::swap(size_, other.size_), std::swap(capacity_, other.capacity_);
  }

  const char *c_str() const { return data_; }
  char *data() { return (char *)data_; }
  char &operator[](size_t index) { return data()[index]; }
  char &at(size_t index) { return const_cast<char &>(string_view::at(index)); }
  char &front() { return data()[0]; }
  char &back() { return data()[size_ - 1]; }
  iterator begin() { return iterator(data()); }
  iterator end() { return iterator(data() + size_); }
  reverse_iterator rbegin() { return reverse_iterator(end()); }
  reverse_iterator rend() { return reverse_iterator(begin()); }
  string substr(size_t start = 0, size_t length = npos) const { return string(string_view::substr(start, length)); }

  size_t max_size() const { return PTRDIFF_MAX / 2; }
  size_t capacity() const { return capacity_; }
  void reserve(size_t room) {
    if (room <= capacity_) return;
    if (room < 15) room = 15;
    char *block = (char *)::operator new(room + 1);
    __clscope_copy(block, data_, size_ + 1);
    release();
    data_ = block, capacity_ = room;
  }
  void shrink_to_fit() { *this = string(*this); }
  void resize(size_t length, char c = 0) { length < size_ ? erase(length) : append(length - size_, c); }
  void clear() { erase(); }

  string &replace(size_t start, size_t removed, string_view text) {
    bool is_own = text.data() >= data_ && text.data() < data_ + size_;
    if (is_own) return replace(start, removed, string(text));
    char *gap = make_gap(start, removed, text.size());
    if (text.size()) __clscope_copy(gap, text.data(), text.size());
    return *this;
  }
  string &replace(size_t start, size_t removed, size_t length, char c) {
    char *gap = make_gap(start, removed, length);
    if (length) __clscope_fill(gap, c, length);
    return *this;
  }
  string &insert(size_t start, string_view text) { return replace(start, 0, text); }
  string &insert(size_t start, size_t length, char c) { return replace(start, 0, length, c); }
  iterator insert(const_iterator before, char c) { return iterator(&(*make_gap(before - cbegin(), 0, 1) = c)); }
  string &erase(size_t start = 0, size_t length = npos) { return make_gap(start, length, 0), *this; }
  iterator erase(const_iterator first, const_iterator last) {
    return iterator(make_gap(first - cbegin(), last - first, 0));
  }
  iterator erase(const_iterator removed) { return erase(removed, removed + 1); }

  void push_back(char c) { *make_gap(size_, 0, 1) = c; }
  void pop_back() { erase(size_ - 1); }
  string &append(string_view text) { return replace(size_, 0, text); }
  string &append(string_view text, size_t start, size_t length) { return append(text.substr(start, length)); }
  string &append(const char *first, size_t length) { return append(string_view(first, length)); }
  string &append(size_t length, char c) { return replace(size_, 0, length, c); }
  template <class It, class = __if_iterator<It>> string &append(It first, It last) {
    for (; first != last; ++first) push_back(*first);
    return *this;
  }
  string &operator+=(string_view text) { return append(text); }
  string &operator+=(char c) { return push_back(c), *this; }
};
template <class Character> using basic_string = enable_if_t<__is_same(Character, char), string>;

@with string
string operator+(string a, const string_view &b) { return std::move(a += b); }
string operator+(string a, char b) { return std::move(a += b); }
string operator+(char a, const string &b) { return string(1, a) + b; }

@for T = string_view string
@with $T
template <> struct hash<$T> {
  size_t operator()(const $T &text) const { return __hash_bytes(text.data(), text.size()); }
};

// What `printf` would print.
string __formatted(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  string text(__clscope_format(nullptr, 0, format, arguments), 0);
  if (!text.empty()) __clscope_format(text.data(), text.size() + 1, format, arguments);
  return text;
}

@for T,F = int,d | unsigned,u | long,ld | unsigned long,lu | long long,ld | unsigned long long,lu | float,f
  | double,f | long double,f
string to_string($T value) { return __formatted("%$F", value); }

// `parse` takes a text and a place for its end, as `strtod` does.
template <class T, class Parse> T __number_in(const string &text, size_t *length, const char *caller, Parse parse) {
  char *after;
  int old_errno = std::exchange(errno, 0);
  auto value = parse(text.c_str(), &after);
  bool is_out_of_range = std::exchange(errno, old_errno) == ERANGE || (sizeof(T) < sizeof value && value != (T)value);
  if (after == text.c_str()) throw invalid_argument(caller);
  if (is_out_of_range) throw out_of_range(caller);
  if (length) *length = after - text.c_str();
  return value;
}

@for F,T,C = stoi,int,strtol | stol,long,strtol | stoll,long long,strtol | stoul,unsigned long,strtoul
  | stoull,unsigned long long,strtoul
$T $F(const string &text, size_t *length = nullptr, int base = 10) {
  return __number_in<$T>(text, length, "$F", [=](const char *first, char **after) { return $C(first, after, base); });
}

@for F,T,C = stof,float,strtof | stod,double,strtod | stold,double,strtod
$T $F(const string &text, size_t *length = nullptr) { return __number_in<$T>(text, length, "$F", $C); }
