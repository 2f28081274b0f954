// `<thread>` and `<mutex>`. A thread runs to its end as soon as it is made, so no lock is ever contended, and a thread
// that waits for its maker waits for ever.

@in std::this_thread
@with this_thread
template <class Rep, class Period> void sleep_for(const chrono::duration<Rep, Period> &length) {
  __clscope_sleep(chrono::nanoseconds(length).count());
}
void yield() {}

@in std

class thread {
  bool is_joinable_ = false;

 public:
  thread() {}
  template <class F, class... Arguments> explicit thread(F body, Arguments... arguments) : is_joinable_(true) {
    std::invoke(body, std::move(arguments)...);
  }
  thread(thread &&other) : is_joinable_(std::exchange(other.is_joinable_, false)) {}
  thread &operator=(thread &&other) { return std::swap(is_joinable_, other.is_joinable_), *this; }
  ~thread() {
    if (is_joinable_) std::terminate();
  }

  static unsigned hardware_concurrency() { return 1; }
  bool joinable() const { return is_joinable_; }
  void join() { is_joinable_ = false; }
  void detach() { is_joinable_ = false; }
};

struct mutex {
  void lock() {}
  void unlock() {}
};

@for N = lock_guard unique_lock scoped_lock
template <class Mutex> struct $N : mutex {
  explicit $N(Mutex &) {}
};
