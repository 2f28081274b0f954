// `<memory>`.

@in std

template <class T> struct allocator {
  typedef T value_type;

  allocator() {}
  template <class U> allocator(const allocator<U> &) {}
  T *allocate(size_t length) {
    if (length > PTRDIFF_MAX / sizeof(T)) throw bad_alloc();
    return (T *)::operator new(length * sizeof(T));
  }
  void deallocate(T *first, size_t) { ::operator delete(first); }
};

template <class T> void destroy_at(T *object) { object->~T(); }
template <class T> void destroy(T *first, T *last) {
  if constexpr (!__is_trivially_destructible(T))
    for (; first != last; ++first) first->~T();
}

template <class T> struct default_delete {
  default_delete() {}
  template <class U> default_delete(const default_delete<U> &) {}
  void operator()(T *object) const { delete object; }
};
template <class T> struct default_delete<T[]> {
  void operator()(T *first) const { delete[] first; }
};

template <class T> struct __element { typedef T type; };
template <class T> struct __element<T[]> { typedef T type; };

// What both owners of a pointer have.
template <class T> class __pointer_holder {
 protected:
  T *pointer_;
  __pointer_holder(T *pointer) : pointer_(pointer) {}

 public:
  typedef T element_type;
  typedef T *pointer;

  T *get() const { return pointer_; }
  T *operator->() const { return pointer_; }
  auto &operator*() const { return *pointer_; }
  auto &operator[](size_t index) const { return pointer_[index]; }
  explicit operator bool() const { return pointer_; }
};

@for O = == != <
@with __pointer_holder
template <class A, class B> bool operator$O(const __pointer_holder<A> &a, const __pointer_holder<B> &b) {
  return a.get() $O b.get();
}

@for O = == !=
@with __pointer_holder
template <class T> bool operator$O(const __pointer_holder<T> &a, nullptr_t) { return a.get() $O nullptr; }
template <class T> bool operator$O(nullptr_t, const __pointer_holder<T> &b) { return b.get() $O nullptr; }

template <class T, class Deleter = default_delete<T>>
  class unique_ptr : public __pointer_holder<typename __element<T>::type> {
  typedef typename __element<T>::type Element;
  typedef __pointer_holder<Element> Holder;
  Deleter deleter_;

 public:
  unique_ptr() : Holder(nullptr), deleter_() {}
  unique_ptr(nullptr_t) : Holder(nullptr), deleter_() {}
  explicit unique_ptr(Element *owned) : Holder(owned), deleter_() {}
  unique_ptr(Element *owned, Deleter deleter) : Holder(owned), deleter_(deleter) {}
  unique_ptr(unique_ptr &&other) : Holder(other.release()), deleter_(other.deleter_) {}
  template <class U, class D, class = enable_if_t<__is_convertible(U *, T *)>>
  unique_ptr(unique_ptr<U, D> &&other) : Holder(other.release()), deleter_(other.get_deleter()) {}
  unique_ptr(const unique_ptr &) = delete;
  ~unique_ptr() { reset(); }
  unique_ptr &operator=(unique_ptr &&other) {
    reset(other.release());
    if constexpr (__is_assignable(Deleter &, Deleter)) deleter_ = std::move(other.deleter_);
    return *this;
  }
  unique_ptr &operator=(nullptr_t) { return reset(), *this; }

  Deleter &get_deleter() { return deleter_; }
  Element *release() { return std::exchange(this->pointer_, nullptr); }
  void reset(Element *owned = nullptr) {
    if (Element *old = std::exchange(this->pointer_, owned)) deleter_(old);
  }
  void swap(unique_ptr &other) { std::swap(*this, other); }
};
template <class T, class... Arguments> unique_ptr<T> make_unique(Arguments &&...arguments) {
  typedef typename __element<T>::type Element;
  if constexpr (__is_same(T, Element)) return unique_ptr<T>(new T(std::forward<Arguments>(arguments)...));
  else return unique_ptr<T>(new Element[(arguments, ...)]());
}

// It lives as long as any shared or weak pointer does.
struct __shared_count {
  long owners = 1, users = 1;

  virtual ~__shared_count() {}
  virtual void delete_object() = 0;
  void leave() {
    if (--users == 0) delete this;
  }
};
template <class T, class Deleter> struct __shared_object : __shared_count {
  T *object;
  Deleter deleter;

  __shared_object(T *object, Deleter deleter) : object(object), deleter(deleter) {}
  void delete_object() override { deleter(object); }
};

template <class T> class shared_ptr : public __pointer_holder<typename __element<T>::type> {
  typedef typename __element<T>::type Element;
  typedef __pointer_holder<Element> Holder;

 public:
  __shared_count *counts = nullptr;

  shared_ptr() : Holder(nullptr) {}
  shared_ptr(nullptr_t) : Holder(nullptr) {}
  shared_ptr(__shared_count &shared, Element *part) : Holder(part), counts(&shared) {
    counts->owners++, counts->users++;
  }
  template <class U, class Deleter> shared_ptr(U *owned, Deleter deleter)
      : Holder(owned), counts(new __shared_object<U, Deleter>(owned, deleter)) {}
  template <class U> explicit shared_ptr(U *owned)
      : shared_ptr(owned, default_delete<conditional_t<__is_same(T, Element), U, T>>()) {}
  template <class U, class D> shared_ptr(unique_ptr<U, D> &&other) : shared_ptr(other.release(), other.get_deleter()) {}
  template <class U> shared_ptr(const shared_ptr<U> &owner, Element *part) : Holder(part), counts(owner.counts) {
    if (counts) counts->owners++, counts->users++;
  }
  shared_ptr(const shared_ptr &other) : shared_ptr(other, other.get()) {}
  shared_ptr(shared_ptr &&other) : Holder(nullptr) { swap(other); }
  template <class U, class = enable_if_t<__is_convertible(U *, T *)>>
  shared_ptr(const shared_ptr<U> &other) : shared_ptr(other, other.get()) {}
  ~shared_ptr() {
    if (!counts) return;
    if (--counts->owners == 0) counts->delete_object();
    counts->leave();
  }
  shared_ptr &operator=(shared_ptr other) { return swap(other), *this; }

  long use_count() const { return counts ? counts->owners : 0; }
  template <class... Arguments> void reset(Arguments... arguments) { *this = shared_ptr(arguments...); }
  void swap(shared_ptr &other) { std::swap(this->pointer_, other.pointer_), std::swap(counts, other.counts); }
};
template <class T, class... Arguments> shared_ptr<T> make_shared(Arguments &&...arguments) {
  return shared_ptr<T>(new T(std::forward<Arguments>(arguments)...));
}

@for K = static dynamic const
template <class T, class U> shared_ptr<T> $K_pointer_cast(const shared_ptr<U> &from) {
  T *part = $K_cast<T *>(from.get());
  return part ? shared_ptr<T>(from, part) : shared_ptr<T>();
}

template <class T> class weak_ptr {
  T *object_ = nullptr;
  __shared_count *counts_ = nullptr;

  weak_ptr(T *object, __shared_count *counts) : object_(object), counts_(counts) {
    if (counts) counts->users++;
  }

 public:
  weak_ptr() {}
  weak_ptr(const weak_ptr &other) : weak_ptr(other.object_, other.counts_) {}
  template <class U> weak_ptr(const shared_ptr<U> &owner) : weak_ptr(owner.get(), owner.counts) {}
  ~weak_ptr() {
    if (counts_) counts_->leave();
  }
  weak_ptr &operator=(weak_ptr other) {
    return std::swap(object_, other.object_), std::swap(counts_, other.counts_), *this;
  }

  long use_count() const { return counts_ ? counts_->owners : 0; }
  bool expired() const { return use_count() == 0; }
  shared_ptr<T> lock() const { return expired() ? shared_ptr<T>() : shared_ptr<T>(*counts_, object_); }
  void reset() { *this = weak_ptr(); }
};
