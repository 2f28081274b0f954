// What the toolkit lacks of `math.h`, `float.h`, `stdint.h` and `inttypes.h`. A `long double` is held as a `double`.

template <> struct __clscope_number<long double> { typedef long double promoted; };

@for F = sin cos tan asin acos atan sinh cosh tanh exp exp2 log log2 log10 sqrt cbrt fabs floor ceil trunc round
double $Fl(double x) { return $F(x); }

@for F = pow atan2 fmod hypot fmin fmax
double $Fl(double x, double y) { return $F(x, y); }

@for N = DIG MANT_DIG EPSILON MIN MAX
#define LDBL_$N DBL_$N

@for N,V = NAN,0 | INFINITE,1 | ZERO,2 | SUBNORMAL,3 | NORMAL,4
#define FP_$N $V

template <class T> int fpclassify(T x) {
  return isnan(x) ? FP_NAN : isinf(x) ? FP_INFINITE : x == 0 ? FP_ZERO : isnormal(x) ? FP_NORMAL : FP_SUBNORMAL;
}

@for B,T = 8,char | 16,long | 32,long | 64,long
typedef signed $T int_fast$B_t;
typedef unsigned $T uint_fast$B_t;
typedef uint$B_t u_int$B_t;

@for C = d i u x X
#define PRI$C8 "$C"
#define PRI$C16 "$C"
#define PRI$CPTR "l$C"
#define PRI$CMAX "l$C"
#define SCN$C32 "$C"
#define SCN$C64 "l$C"
