// The type traits that the toolkit's `std.cuh` lacks.

@in std

@for N,E = is_trivially_destructible,__is_trivially_destructible(T) | is_polymorphic,__is_polymorphic(T)
  | is_function,__is_function(T) | is_member_pointer,__is_member_pointer(T)
  | is_default_constructible,__is_constructible(T) | is_copy_constructible,__is_constructible(T\, const T &)
  | is_move_constructible,__is_constructible(T\, T &&) | is_copy_assignable,__is_assignable(T &\, const T &)
  | is_lvalue_reference,__is_same(T\, remove_reference_t<T> &)
  | is_rvalue_reference,__is_same(T\, remove_reference_t<T> &&)
  | is_scalar,is_arithmetic<T>::value or is_pointer<T>::value or __is_enum(T)
  | is_trivial,__is_trivially_copyable(T) && __is_constructible(T)
  | is_fundamental,is_arithmetic<T>::value or is_void<T>::value
template <class T> struct $N : bool_constant<($E)> {};
template <class T> constexpr bool $N_v = $N<T>::value;

template <class T, class... Arguments> struct is_constructible : bool_constant<__is_constructible(T, Arguments...)> {};
template <class T, class... Arguments> constexpr bool is_constructible_v = __is_constructible(T, Arguments...);

template <> struct numeric_limits<long double> : numeric_limits<double> {};
