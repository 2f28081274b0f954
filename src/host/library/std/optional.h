// `<optional>`.

@in std

struct nullopt_t {
  constexpr explicit nullopt_t(int) {}
};
constexpr nullopt_t nullopt(0);

template <class T> class optional {
  alignas(T) char storage_[sizeof(T)];
  bool has_value_ = false;

 public:
  typedef T value_type;

  optional() {}
  optional(nullopt_t) {}
  template <class U = T, class = enable_if_t<!__is_same(remove_cvref_t<U>, optional) && __is_convertible(U, T)>>
  optional(U &&value) { emplace(std::forward<U>(value)); }
  optional(const optional &other) {
    if (other) emplace(*other);
  }
  optional(optional &&other) {
    if (other) emplace(std::move(*other));
  }
  ~optional() { reset(); }
  optional &operator=(optional other) {
    if (other) emplace(std::move(*other));
    else reset();
    return *this;
  }

  template <class... Arguments> T &emplace(Arguments &&...arguments) {
    reset();
    ::new (storage_) T(std::forward<Arguments>(arguments)...);
    return has_value_ = true, **this;
  }
  void reset() {
    if (std::exchange(has_value_, false)) std::destroy_at((T *)storage_);
  }

  bool has_value() const { return has_value_; }
  explicit operator bool() const { return has_value_; }
  T &operator*() { return *(T *)storage_; }
  T *operator->() { return (T *)storage_; }
  const T &operator*() const { return *(const T *)storage_; }
  const T *operator->() const { return (const T *)storage_; }
  T &value() {
    if (!has_value_) throw bad_optional_access();
    return **this;
  }
  const T &value() const { return const_cast<optional *>(this)->value(); }
  T value_or(T other) const { return has_value_ ? **this : other; }
  bool operator==(const optional &other) const {
    return has_value_ == other.has_value_ && (!has_value_ || **this == *other);
  }
  bool operator!=(const optional &other) const { return !(*this == other); }
};
template <class T> optional<T> make_optional(T value) { return std::move(value); }
