// `<exception>`, `<stdexcept>` and `<new>`.

@in std
class exception {
 public:
  virtual ~exception() {}
  virtual const char *what() const noexcept { return "std::exception"; }
};

@in std
@for N = bad_alloc bad_cast bad_function_call bad_optional_access
class $N : public exception {
 public:
  const char *what() const noexcept override { return "std::$N"; }
};

@in std
class __exception_with_text : public exception {
  char *text_;

 public:
  explicit __exception_with_text(const char *text) : text_(strdup(text)) {}
  __exception_with_text(const __exception_with_text &other) : text_(strdup(other.text_)) {}
  __exception_with_text &operator=(__exception_with_text other) { return std::swap(text_, other.text_), *this; }
  ~__exception_with_text() override { __clscope_release(text_, 0); }
  const char *what() const noexcept override { return text_; }
};

// The second constructor takes a `string`, which is declared later as it throws these.
@in std
@for N,B = logic_error,__exception_with_text | runtime_error,__exception_with_text | domain_error,logic_error
  | invalid_argument,logic_error | length_error,logic_error | out_of_range,logic_error | range_error,runtime_error
  | overflow_error,runtime_error | underflow_error,runtime_error
class $N : public $B {
 public:
  explicit $N(const char *text) : $B(text) {}
  template <class Text, class = decltype(declval<Text>().c_str())> explicit $N(const Text &text) : $B(text.c_str()) {}
};

@in std
// `format` has a `%zu` for the index and one for the size.
[[noreturn]] void __throw_out_of_range(const char *format, size_t index, size_t count) {
  char text[160];
  snprintf(text, sizeof text, format, index, count);
  throw out_of_range(text);
}
[[noreturn]] void terminate() {
  fputs("terminate called without an active exception\n", stderr);
  abort();
}
struct nothrow_t {};
constexpr nothrow_t nothrow = {};

[[noreturn]] void __clscope_throw_bad_cast() { throw std::bad_cast(); }
[[noreturn]] void __clscope_terminate(const char *type_name) {
  if (!type_name) std::terminate();
  fprintf(stderr, "terminate called after throwing an instance of '%s'\n", type_name);
  try {
    throw;
  } catch (const std::exception &error) {
    fprintf(stderr, "  what():  %s\n", error.what());
  } catch (...) {
  }
  abort();
}

@for A,K = ,1 | [],2
@with new delete
void *operator new$A(size_t bytes) {
  void *block = __clscope_allocate(bytes, $K);
  if (!block) throw std::bad_alloc();
  return block;
}
void operator delete$A(void *block) noexcept { __clscope_release(block, $K); }

@for A,K = ,1 | [],2
@with nothrow
void *operator new$A(size_t bytes, const std::nothrow_t &) noexcept { return __clscope_allocate(bytes, $K); }
