// `<ratio>` and `<chrono>`.

@in std

template <long Numerator, long Denominator = 1> struct ratio {
  static constexpr long num = Numerator / std::gcd(Numerator, Denominator);
  static constexpr long den = Denominator / std::gcd(Numerator, Denominator);
};

@for N,R = nano,1\, 1000000000 | micro,1\, 1000000 | milli,1\, 1000 | centi,1\, 100 | deci,1\, 10 | kilo,1000
  | mega,1000000
typedef ratio<$R> $N;

@in std::chrono

// Converts a count of `From`s to one of `To`s, in the type `T`.
template <class To, class From, class T> constexpr T __rescale(T ticks) {
  typedef ratio<From::num * To::den, From::den * To::num> Factor;
  return ticks * (T)Factor::num / (T)Factor::den;
}

template <class Rep, class Period = ratio<1>> class duration {
  Rep ticks_;

 public:
  typedef Rep rep;
  typedef Period period;

  constexpr duration() : ticks_() {}
  template <class T, class = enable_if_t<is_arithmetic<T>::value>>
  constexpr explicit duration(T ticks) : ticks_(ticks) {}
  template <class R, class P> constexpr duration(const duration<R, P> &other)
      : ticks_(chrono::__rescale<Period, P, decltype(Rep() + R() + 0L)>(other.count())) {}

  static constexpr duration zero() { return duration(0); }
  static constexpr duration min() { return duration(numeric_limits<Rep>::lowest()); }
  static constexpr duration max() { return duration(numeric_limits<Rep>::max()); }
  constexpr Rep count() const { return ticks_; }
  constexpr duration operator-() const { return duration(-ticks_); }
  constexpr duration &operator+=(const duration &other) { return ticks_ += other.ticks_, *this; }
  constexpr duration &operator-=(const duration &other) { return ticks_ -= other.ticks_, *this; }
  constexpr duration &operator*=(Rep factor) { return ticks_ *= factor, *this; }
  constexpr duration &operator/=(Rep divisor) { return ticks_ /= divisor, *this; }
};

// The coarsest duration that holds both without loss.
template <class A, class B> using __common_duration = duration<decltype(typename A::rep() + typename B::rep()),
  ratio<std::gcd(A::period::num, B::period::num), std::lcm(A::period::den, B::period::den)>>;

// `R` is the type of the result.
@for O,R = +,Common | -,Common | %,Common | /,typename Common::rep | ==,bool | !=,bool | <,bool | >,bool | <=,bool
  | >=,bool
@with duration
template <class RepA, class PeriodA, class RepB, class PeriodB> constexpr auto operator$O(
    const duration<RepA, PeriodA> &a, const duration<RepB, PeriodB> &b) {
  typedef __common_duration<duration<RepA, PeriodA>, duration<RepB, PeriodB>> Common;
  return static_cast<$R>(Common(a).count() $O Common(b).count());
}

@for O = * /
@with duration
template <class Rep, class Period, class T, class = enable_if_t<is_arithmetic<T>::value>>
  constexpr auto operator$O(const duration<Rep, Period> &length, T number) {
  return duration<decltype(Rep() + T()), Period>(length.count() $O number);
}

@with duration
template <class Rep, class Period, class T, class = enable_if_t<is_arithmetic<T>::value>>
  constexpr auto operator*(T number, const duration<Rep, Period> &length) { return length * number; }

template <class To, class Rep, class Period> constexpr To duration_cast(const duration<Rep, Period> &length) {
  return To(length);
}

@for N,P = nanoseconds,nano | microseconds,micro | milliseconds,milli | seconds,ratio<1> | minutes,ratio<60>
  | hours,ratio<3600>
typedef duration<long, $P> $N;

template <class Clock, class Duration = nanoseconds> class time_point {
  Duration since_epoch_;

 public:
  typedef Duration duration;

  constexpr time_point() {}
  constexpr explicit time_point(Duration since_epoch) : since_epoch_(since_epoch) {}
  template <class D> constexpr time_point(const time_point<Clock, D> &other) : since_epoch_(other.time_since_epoch()) {}

  constexpr Duration time_since_epoch() const { return since_epoch_; }
  constexpr time_point &operator+=(Duration length) { return since_epoch_ += length, *this; }
  constexpr time_point operator+(Duration length) const { return time_point(since_epoch_ + length); }
  constexpr time_point operator-(Duration length) const { return time_point(since_epoch_ - length); }
};
template <class To, class Clock, class From>
  constexpr time_point<Clock, To> time_point_cast(const time_point<Clock, From> &when) {
  return when;
}

@for O = - == != < > <= >=
@with time_point
template <class Clock, class A, class B>
  constexpr auto operator$O(const time_point<Clock, A> &a, const time_point<Clock, B> &b) {
  return a.time_since_epoch() $O b.time_since_epoch();
}

@for N,F,S = system_clock,__nanoseconds_since_1970,false | steady_clock,__clscope_nanoseconds,true
struct $N {
  typedef long rep;
  typedef nano period;
  typedef nanoseconds duration;
  typedef chrono::time_point<$N> time_point;
  static constexpr bool is_steady = $S;

  static time_point now() { return time_point(nanoseconds($F())); }
  static time_t to_time_t(time_point when) { return seconds(when.time_since_epoch()).count(); }
};

typedef system_clock high_resolution_clock;
