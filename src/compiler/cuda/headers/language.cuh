// What the language itself needs. The front end calls the functions here by name, and knows the layout of the classes.

@in std
@with initializer_list
template <class T> class initializer_list {
  const T *first_;
  size_t count_;
  public:
  typedef T value_type;
  typedef const T *iterator;
  typedef const T *const_iterator;
  constexpr initializer_list() : first_(nullptr), count_(0) {}
  constexpr size_t size() const { return count_; }
  constexpr const T *begin() const { return first_; }
  constexpr const T *end() const { return first_ + count_; }
};

@in std
@with typeid type_info
struct type_info {
  const char *name_;
  const char *name() const { return name_; }
  size_t hash_code() const { return (size_t)this; }
  bool before(const type_info &other) const { return this < &other; }
  bool operator==(const type_info &other) const { return this == &other; }
  bool operator!=(const type_info &other) const { return this != &other; }
};

@with new delete
@for A = | []
__device__ void *operator new$A(size_t bytes) { return malloc(bytes); }
__device__ void operator delete$A(void *block) { free(block); }

// The arguments of `...` stand in a row of 8-byte slots.
typedef char *va_list;
#define va_start(list, last) ((void)((list) = __builtin_va_arguments()))
#define va_arg(list, ...) (*(__VA_ARGS__ *)(((list) += 8) - 8))
#define va_copy(to, from) ((void)((to) = (from)))
#define va_end(list) ((void)0)

@in std
using ::va_list;

// Arrays of variable length, and what runs when the program exits.
@with main
void *__clscope_allocate_array(size_t bytes) { return malloc(bytes); }
void __clscope_release_array(void *first) { free(first); }
struct __clscope_exit_handler {
  void (*run)(void *);
  void *argument;
  __clscope_exit_handler *earlier;
};
__clscope_exit_handler *__clscope_last_exit_handler;
void __clscope_at_exit(void (*run)(void *), void *argument) {
  auto *added = (__clscope_exit_handler *)malloc(sizeof(__clscope_exit_handler));
  *added = {run, argument, __clscope_last_exit_handler};
  __clscope_last_exit_handler = added;
}
void __clscope_run_exit_handlers() {
  while (__clscope_last_exit_handler) {
    __clscope_exit_handler handler = *__clscope_last_exit_handler;
    free(__clscope_last_exit_handler);
    __clscope_last_exit_handler = handler.earlier;
    handler.run(handler.argument);
  }
}
template <class T> void __clscope_destroy(void *object) { ((T *)object)->T::~T(); }
template <class T> void __clscope_destroy_at_exit(T *object) { __clscope_at_exit(__clscope_destroy<T>, object); }

// An exception's record stands before its object. One that is `thrown` seeks a handler, and a destructor may throw another
// meanwhile. `uses` counts the handlers that hold it, and the search.
@with throw try
struct __align__(32) __clscope_exception {
  long type, uses;
  const char *type_name;
  void (*destroy)(void *);
  __clscope_exception *thrown_before;
};
__clscope_exception *__clscope_thrown, *__clscope_caught;
long __clscope_open_tries;
void __clscope_enter_try() { __clscope_open_tries++; }
void __clscope_leave_try() { __clscope_open_tries--; }
long __clscope_thrown_type() { return __clscope_thrown->type; }
long __clscope_caught_type() { return __clscope_caught->type; }
void *__clscope_caught_object() { return __clscope_caught + 1; }
void *__clscope_allocate_exception(size_t bytes) {
  return (__clscope_exception *)malloc(sizeof(__clscope_exception) + bytes) + 1;
}
__clscope_exception *__clscope_begin_catch() {
  __clscope_exception *outer = __clscope_caught;
  __clscope_caught = __clscope_thrown;
  __clscope_thrown = __clscope_caught->thrown_before;
  return outer;
}
void __clscope_end_catch(__clscope_exception *outer) {
  __clscope_exception *ended = __clscope_caught;
  __clscope_caught = outer;
  if (--ended->uses > 0) return;
  ended->destroy(ended + 1);
  free(ended);
}
void __clscope_resume() {
  if (__clscope_open_tries > 0) return;
  __clscope_begin_catch();
  __clscope_terminate(__clscope_caught->type_name);
}
void __clscope_rethrow() {
  if (!__clscope_caught) __clscope_terminate(nullptr);
  __clscope_caught->uses++;
  __clscope_caught->thrown_before = __clscope_thrown;
  __clscope_thrown = __clscope_caught;
  __clscope_resume();
}
template <class T> void __clscope_throw(T *object, long type, const char *type_name) {
  __clscope_exception *record = (__clscope_exception *)object - 1;
  *record = {type, 1, type_name, __clscope_destroy<T>, __clscope_thrown};
  __clscope_thrown = record;
  __clscope_resume();
}
