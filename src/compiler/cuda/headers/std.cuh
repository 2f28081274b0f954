// What device code uses of the standard library. `cuda::std` is the same namespace.

@in std
@with std
typedef decltype(nullptr) nullptr_t;

@in std
@with byte
enum class byte : unsigned char {};

@with cuda
namespace cuda { namespace std = ::std; }

@in std
@for N = size_t ptrdiff_t intptr_t uintptr_t intmax_t uintmax_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t
  uint64_t abs labs llabs isnan isinf isfinite isnormal signbit memcpy memset malloc free
using ::$N;

@in std
@for F = sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 expm1 log log2 log10 log1p logb sqrt cbrt
  erf erfc lgamma tgamma fabs floor ceil trunc rint round pow atan2 copysign fdim fmod hypot nextafter remainder fmin fmax
  fma nearbyint lrint lround llrint llround ilogb ldexp scalbn scalbln frexp modf remquo nan
using ::$F;
using ::$Ff;

@in std
template <class T, T V> struct integral_constant {
  typedef T value_type;
  typedef integral_constant type;
  static constexpr T value = V;
  constexpr operator T() const { return V; }
  constexpr T operator()() const { return V; }
};
template <bool V> using bool_constant = integral_constant<bool, V>;
typedef integral_constant<bool, true> true_type;
typedef integral_constant<bool, false> false_type;
template <class...> using void_t = void;
template <bool C, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool C, class T = void> using enable_if_t = typename enable_if<C, T>::type;
template <bool C, class A, class B> struct conditional { typedef A type; };
template <class A, class B> struct conditional<false, A, B> { typedef B type; };
template <bool C, class A, class B> using conditional_t = typename conditional<C, A, B>::type;

@in std
@for N = remove_const remove_volatile remove_reference remove_pointer remove_extent type_identity
template <class T> struct $N { typedef T type; };

@in std
@for N,P = remove_const,const T | remove_volatile,volatile T | remove_reference,T & | remove_reference,T &&
  | remove_pointer,T * | remove_pointer,T *const
template <class T> struct $N<$P> { typedef T type; };

@in std
template <class T, size_t N> struct remove_extent<T[N]> { typedef T type; };
template <class T> struct add_const { typedef const T type; };
template <class T> struct add_pointer { typedef typename remove_reference<T>::type *type; };
template <class T> struct remove_cv { typedef typename remove_const<typename remove_volatile<T>::type>::type type; };
template <class T> struct remove_cvref { typedef typename remove_cv<typename remove_reference<T>::type>::type type; };
template <class T> struct decay { typedef typename remove_cvref<T>::type type; };
template <class T, size_t N> struct decay<T[N]> { typedef T *type; };
template <class T, size_t N> struct decay<T (&)[N]> { typedef T *type; };
template <class T> struct underlying_type { typedef __underlying_type(T) type; };
template <size_t Bytes, size_t Alignment = 16> struct aligned_storage { struct alignas(Alignment) type { char __bytes[Bytes]; }; };
template <class T> struct make_signed {};
template <class T> struct make_unsigned {};

@in std
@for N,S = make_signed,signed | make_unsigned,unsigned
@for T = char | short | int | long | long long
template <> struct $N<signed $T> { typedef $S $T type; };
template <> struct $N<unsigned $T> { typedef $S $T type; };

@in std
@for N = remove_const remove_volatile remove_reference remove_pointer remove_extent type_identity add_const add_pointer
  remove_cv remove_cvref decay underlying_type make_signed make_unsigned
template <class T> using $N_t = typename $N<T>::type;

@in std
template <class T> T &&declval();
template <class T> constexpr remove_reference_t<T> &&move(T &&x) { return static_cast<remove_reference_t<T> &&>(x); }
template <class T> constexpr T &&forward(remove_reference_t<T> &x) { return static_cast<T &&>(x); }
template <class To, class From> constexpr To bit_cast(const From &x) { return __builtin_bit_cast(To, x); }
template <class A, class B> struct common_type { typedef decay_t<decltype(true ? declval<A>() : declval<B>())> type; };
template <class A, class B> using common_type_t = typename common_type<A, B>::type;

@in std
@for N = is_same is_base_of is_convertible
template <class A, class B> struct $N : integral_constant<bool, __$N(A, B)> {};
template <class A, class B> constexpr bool $N_v = __$N(A, B);

@in std
@for N = is_enum is_class is_union is_empty is_trivially_copyable
template <class T> struct $N : integral_constant<bool, __$N(T)> {};

@in std
template <class T> struct __clscope_kind { static constexpr bool integer = false, real = false, has_sign = false; };

@in std
@for T,I,S = bool,1,0 | char,1,1 | signed char,1,1 | unsigned char,1,0 | short,1,1 | unsigned short,1,0 | int,1,1
  | unsigned,1,0 | long,1,1 | unsigned long,1,0 | long long,1,1 | unsigned long long,1,0 | float,0,1 | double,0,1
template <> struct __clscope_kind<$T> { static constexpr bool integer = $I, real = !$I, has_sign = $S; };

@in std
@for N,E = is_integral,__clscope_kind<remove_cv_t<T>>::integer | is_floating_point,__clscope_kind<remove_cv_t<T>>::real
  | is_signed,__clscope_kind<remove_cv_t<T>>::has_sign | is_unsigned,is_integral<T>::value && !is_signed<T>::value
  | is_arithmetic,is_integral<T>::value != is_floating_point<T>::value | is_void,__is_same(remove_cv_t<T>\, void)
  | is_const,!__is_same(T\, remove_const_t<T>) | is_volatile,!__is_same(T\, remove_volatile_t<T>)
  | is_reference,!__is_same(T\, remove_reference_t<T>) | is_pointer,!__is_same(T\, remove_pointer_t<T>)
  | is_array,!__is_same(T\, remove_extent_t<T>)
template <class T> struct $N : integral_constant<bool, ($E)> {};

@in std
@for N = is_enum is_class is_union is_empty is_trivially_copyable is_integral is_floating_point is_signed is_unsigned
  is_arithmetic is_void is_const is_volatile is_reference is_pointer is_array
template <class T> constexpr bool $N_v = $N<T>::value;

@in std
@for N,O = conjunction,&& | disjunction,or
template <class... Traits> constexpr bool $N_v = (Traits::value $O ...);
template <class... Traits> struct $N : bool_constant<$N_v<Traits...>> {};

@in std
template <class Trait> constexpr bool negation_v = !Trait::value;
template <class Trait> struct negation : bool_constant<!Trait::value> {};

@in std
template <class T> struct numeric_limits { static constexpr bool is_specialized = false, has_infinity = false; };
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};

// `S` says whether the type has a sign, and `L` and `G` are its least and greatest value.
@in std
@for T,S,L,G = bool,0,0,1 | char,1,CHAR_MIN,CHAR_MAX | signed char,1,CHAR_MIN,CHAR_MAX | unsigned char,0,0,UCHAR_MAX
  | short,1,SHRT_MIN,SHRT_MAX | unsigned short,0,0,USHRT_MAX | int,1,INT_MIN,INT_MAX | unsigned,0,0,UINT_MAX
  | long,1,LONG_MIN,LONG_MAX | unsigned long,0,0,ULONG_MAX | long long,1,LONG_MIN,LONG_MAX
  | unsigned long long,0,0,ULONG_MAX
template <> struct numeric_limits<$T> {
  static constexpr bool is_specialized = true, is_integer = true, is_exact = true, is_signed = $S;
  static constexpr bool has_infinity = false, has_quiet_NaN = false, is_iec559 = false;
  static constexpr int radix = 2, digits = $G == 1 ? 1 : 8 * sizeof($T) - $S, digits10 = digits * 301 / 1000;
  static constexpr $T min() { return $L; }
  static constexpr $T lowest() { return $L; }
  static constexpr $T max() { return $G; }
  static constexpr $T epsilon() { return 0; }
  static constexpr $T infinity() { return 0; }
  static constexpr $T quiet_NaN() { return 0; }
};

@in std
@for T,P = float,FLT | double,DBL
template <> struct numeric_limits<$T> {
  static constexpr bool is_specialized = true, is_integer = false, is_exact = false, is_signed = true;
  static constexpr bool has_infinity = true, has_quiet_NaN = true, is_iec559 = true;
  static constexpr int radix = 2, digits = $P_MANT_DIG, digits10 = $P_DIG, max_digits10 = 2 + digits * 301 / 1000;
  static constexpr int min_exponent = $P_MIN_EXP, max_exponent = $P_MAX_EXP;
  static constexpr $T min() { return $P_MIN; }
  static constexpr $T lowest() { return -$P_MAX; }
  static constexpr $T max() { return $P_MAX; }
  static constexpr $T epsilon() { return $P_EPSILON; }
  static constexpr $T denorm_min() { return $P_TRUE_MIN; }
  static constexpr $T infinity() { return INFINITY; }
  static constexpr $T quiet_NaN() { return NAN; }
};

@in std
template <class T> constexpr const T &min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> constexpr const T &max(const T &a, const T &b) { return a < b ? b : a; }
template <class T> constexpr T min(initializer_list<T> all) {
  T least = *all.begin();
  for (T x : all) if (x < least) least = x;
  return least;
}
template <class T> constexpr T max(initializer_list<T> all) {
  T greatest = *all.begin();
  for (T x : all) if (greatest < x) greatest = x;
  return greatest;
}
template <class T> constexpr const T &clamp(const T &x, const T &low, const T &high) {
  return x < low ? low : high < x ? high : x;
}
