// `helper_math.h`, from CUDA's samples: arithmetic on the vectors of `float`, `int` and `uint`.

// Applies `change` to the components of some vectors. A number counts for each component.
@with __each
template <int I, class V> auto __component(V v) {
  if constexpr (!__is_class(V)) return v;
  else if constexpr (I == 0) return v.x;
  else if constexpr (I == 1) return v.y;
  else if constexpr (I == 2) return v.z;
  else return v.w;
}
template <class V, class F, class... Operands> V __each(F change, Operands... operands) {
  V result;
  result.x = change(__component<0>(operands)...);
  result.y = change(__component<1>(operands)...);
  if constexpr (sizeof(V) > 8) result.z = change(__component<2>(operands)...);
  if constexpr (sizeof(V) > 12) result.w = change(__component<3>(operands)...);
  return result;
}

@for T = float int uint
@for N = 2 3 4
@for S = $T | float$N | int$N | uint$N
$T$N make_$T$N($S from) { return __each<$T$N>([](auto x) { return ($T)x; }, from); }

@for T = float int uint
@for N = 2 3 4
@for O = + - * /
@with $T$N
$T$N operator$O($T$N a, $T$N b) { return __each<$T$N>([]($T x, $T y) { return x $O y; }, a, b); }
$T$N operator$O($T$N a, $T b) { return a $O make_$T$N(b); }
$T$N operator$O($T a, $T$N b) { return make_$T$N(a) $O b; }
void operator$O=($T$N &a, $T$N b) { a = a $O b; }
void operator$O=($T$N &a, $T b) { a = a $O b; }

@for T = float int
@for N = 2 3 4
@with $T$N
$T$N operator-($T$N v) { return __each<$T$N>([]($T x) { return -x; }, v); }

@for T = float int uint
$T2 make_$T2($T3 v) { return {v.x, v.y}; }
$T3 make_$T3($T4 v) { return {v.x, v.y, v.z}; }
$T3 make_$T3($T2 v, $T z = 0) { return {v.x, v.y, z}; }
$T4 make_$T4($T3 v, $T w = 0) { return {v.x, v.y, v.z, w}; }
$T dot($T2 a, $T2 b) { return a.x * b.x + a.y * b.y; }
$T dot($T3 a, $T3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
$T dot($T4 a, $T4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }

float fracf(float x) { return x - floorf(x); }

@for T,F = float,floorf | float,fracf | float,fabs | int,abs
@for N = 2 3 4
$T$N $F($T$N v) { return __each<$T$N>([]($T x) { return $F(x); }, v); }

@for T,F = float,fminf | float,fmaxf | float,fmodf | int,min | int,max | uint,min | uint,max
@for N = 2 3 4
$T$N $F($T$N a, $T$N b) { return __each<$T$N>([]($T x, $T y) { return $F(x, y); }, a, b); }

@for T,L,G = float,fminf,fmaxf | int,min,max | uint,min,max
@for V = $T | $T2 | $T3 | $T4
$V clamp($V x, $V low, $V high) { return $G(low, $L(x, high)); }

@for T = float int uint
@for N = 2 3 4
$T$N clamp($T$N v, $T low, $T high) { return clamp(v, make_$T$N(low), make_$T$N(high)); }

@for V = float float2 float3 float4
$V lerp($V from, $V to, float share) { return from + share * (to - from); }
$V smoothstep($V from, $V to, $V x) {
  $V share = clamp((x - from) / (to - from), 0.0f, 1.0f);
  return share * share * (3.0f - 2.0f * share);
}

@for V = float2 float3 float4
float length($V v) { return sqrtf(dot(v, v)); }
$V normalize($V v) { return v * rsqrtf(dot(v, v)); }

float3 reflect(float3 ray, float3 normal) { return ray - 2.0f * normal * dot(normal, ray); }
float3 cross(float3 a, float3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
