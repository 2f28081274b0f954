// `<functional>`, less the operators' objects, which the toolkit has.

@in std

template <class T> struct reference_wrapper {
  T *target;

  constexpr reference_wrapper(T &x) : target(&x) {}
  constexpr T &get() const { return *target; }
  constexpr operator T &() const { return *target; }
  template <class... Arguments> constexpr decltype(auto) operator()(Arguments &&...arguments) const {
    return (*target)(std::forward<Arguments>(arguments)...);
  }
};
template <class T> constexpr reference_wrapper<T> ref(T &x) { return x; }
template <class T> constexpr reference_wrapper<const T> cref(const T &x) { return x; }

// MurmurHash2 for 64 bits, with libstdc++'s seed, so that unordered containers have the order that they have there.
size_t __hash_bytes(const void *first, size_t count) {
  const size_t factor = 0xc6a4a7935bd1e995;
  auto scramble = [](size_t x) { return x ^ x >> 47; };
  size_t result = 0xc70f6907 ^ count * factor;
  for (size_t at = 0; at < count; at += 8) {
    size_t word = 0;
    bool is_whole = count - at >= 8;
    __clscope_copy(&word, (const char *)first + at, is_whole ? 8 : count - at);
    result = (result ^ (is_whole ? scramble(word * factor) * factor : word)) * factor;
  }
  return scramble(scramble(result) * factor);
}
template <class T> struct hash {
  size_t operator()(const T &x) const {
    if constexpr (is_floating_point<T>::value) return x == 0 ? 0 : __hash_bytes(&x, sizeof x);
    else return (size_t)x;
  }
};

template <class Member, class Object, class... Arguments> constexpr decltype(auto) __call_member(
    Member member, Object &&object, Arguments &&...arguments) {
  if constexpr (is_pointer<remove_cvref_t<Object>>::value)
    return (object->*member)(std::forward<Arguments>(arguments)...);
  else return (object.*member)(std::forward<Arguments>(arguments)...);
}
template <class F, class... Arguments> constexpr decltype(auto) invoke(F &&callee, Arguments &&...arguments) {
  if constexpr (__is_member_pointer(remove_cvref_t<F>))
    return std::__call_member(callee, std::forward<Arguments>(arguments)...);
  else return callee(std::forward<Arguments>(arguments)...);
}
template <class F, class... Arguments> using invoke_result_t = decltype(declval<F>()(declval<Arguments>()...));
template <class F, class... Arguments> struct invoke_result { typedef invoke_result_t<F, Arguments...> type; };

template <class Signature> class function;
template <class Result, class... Parameters> class function<Result(Parameters...)> {
  struct Target {
    virtual ~Target() {}
    virtual Target *clone() const = 0;
    virtual Result call(Parameters &&...arguments) = 0;
  };
  template <class F> struct Holder : Target {
    F callee;
    Holder(const F &callee) : callee(callee) {}
    Target *clone() const override { return new Holder(callee); }
    Result call(Parameters &&...arguments) override { return (Result)callee(std::forward<Parameters>(arguments)...); }
  };
  Target *target_ = nullptr;

 public:
  typedef Result result_type;

  function() {}
  function(nullptr_t) {}
  function(const function &other) : target_(other.target_ ? other.target_->clone() : nullptr) {}
  function(function &&other) : target_(std::exchange(other.target_, nullptr)) {}
  template <class F, class = enable_if_t<!__is_same(F, function)>, class = invoke_result_t<F &, Parameters...>>
  function(F callee) {
    if constexpr (is_pointer<F>::value)
      if (!callee) return;
    target_ = new Holder<F>(callee);
  }
  ~function() { delete target_; }
  function &operator=(function other) { return std::swap(target_, other.target_), *this; }

  explicit operator bool() const { return target_; }
  bool operator==(nullptr_t) const { return !target_; }
  bool operator!=(nullptr_t) const { return target_; }
  Result operator()(Parameters... arguments) const {
    if (!target_) throw bad_function_call();
    return target_->call(std::forward<Parameters>(arguments)...);
  }
};

template <size_t Index> struct __placeholder {};

@in std::placeholders
@for N = 1 2 3 4 5 6
@with placeholders
constexpr __placeholder<$N - 1> _$N = {};

template <class T, class Given> T &__bound_argument(T &value, Given &) { return value; }
template <class T, class Given> T &__bound_argument(reference_wrapper<T> &value, Given &) { return value; }
template <size_t Index, class Given> auto &__bound_argument(__placeholder<Index> &, Given &given) {
  return std::get<Index>(given);
}
template <class F, class... Bound> auto bind(F callee, Bound... bound) {
  return [callee, bound...](auto &&...arguments) mutable -> decltype(auto) {
    auto given = std::tie(arguments...);
    return std::invoke(callee, std::__bound_argument(bound, given)...);
  };
}
