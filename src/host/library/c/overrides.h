// The host's versions of what the toolkit also has for the device.

#define assert(...) ((__VA_ARGS__) ? (void)0 : __fail_assertion(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))

void *malloc(size_t bytes) { return __clscope_allocate(bytes, 0); }
void free(void *block) { __clscope_release(block, 0); }
void *memcpy(void *to, const void *from, size_t count) { return __clscope_copy(to, from, count), to; }
void *memset(void *to, int byte, size_t count) { return __clscope_fill(to, byte, count), to; }
clock_t clock() { return __clscope_nanoseconds() / 1000; }

// These are nearer to glibc's results than the device's are, and faster.
@for F = sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 exp10 expm1 log log2 log10 log1p cbrt
  erf erfc lgamma tgamma j0 j1 y0 y1
double __clscope_$F(double x);
double $F(double x) { return __clscope_$F(x); }
float $F(float x) { return __clscope_$F(x); }
float $Ff(float x) { return __clscope_$F(x); }
template <class T> typename __clscope_number<T>::promoted $F(T x) { return __clscope_$F(x); }

@for F = pow atan2 fmod remainder hypot
double __clscope_$F(double x, double y);
double $F(double x, double y) { return __clscope_$F(x, y); }
float $F(float x, float y) { return __clscope_$F(x, y); }
float $Ff(float x, float y) { return __clscope_$F(x, y); }
template <class A, class B, class = typename __clscope_number<A>::promoted>
  typename __clscope_number<B>::promoted $F(A x, B y) { return __clscope_$F(x, y); }

@in std
@for F = sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 expm1 log log2 log10 log1p cbrt erf erfc
  lgamma tgamma pow atan2 fmod remainder hypot
using ::$F;
using ::$Ff;

@in std
@for N = malloc free memcpy memset clock
using ::$N;
