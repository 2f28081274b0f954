// The macros of the C library and of the toolkit. They exist whether or not their header is included.

#define __cplusplus 201703L
#define __STDC__ 1
#define __STDC_HOSTED__ 1
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"
#define __GNUC__ 13
#define __GNUC_MINOR__ 0
#define __BYTE_ORDER__ 1234
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __SIZEOF_POINTER__ 8
#define __CHAR_BIT__ 8
#define NULL 0L
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define offsetof(type, member) __builtin_offsetof(type, member)
#define assert(...) ((__VA_ARGS__) ? (void)0 : __clscope_fail_assertion())
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume_aligned(pointer, ...) ((void *)(pointer))
#define __grid_constant__
#define __extension__
#define __device_builtin__
#define CUDARTAPI
#define CUDART_CB

@for N = __linux__ __x86_64__ __LP64__ _LP64
#define $N 1

#define CHAR_BIT 8
#define CHAR_MIN (-128)
#define SCHAR_MIN (-128)
#define SHRT_MIN (-32768)
#define INT_MIN (-2147483647 - 1)
#define LONG_MIN (-9223372036854775807L - 1)
#define LLONG_MIN (-9223372036854775807LL - 1)
#define INT8_MIN (-128)
#define INT16_MIN (-32768)
#define INT32_MIN (-2147483647 - 1)
#define INT64_MIN (-9223372036854775807L - 1)

@for N,V = CHAR,127 | SCHAR,127 | INT8,127 | UCHAR,255 | UINT8,255 | SHRT,32767 | INT16,32767 | USHRT,65535
  | UINT16,65535 | INT,2147483647 | INT32,2147483647 | UINT,4294967295U | UINT32,4294967295U
  | LONG,9223372036854775807L | INT64,9223372036854775807L | PTRDIFF,9223372036854775807L | LLONG,9223372036854775807LL
  | ULONG,18446744073709551615UL | UINT64,18446744073709551615UL | SIZE,18446744073709551615UL
  | UINTPTR,18446744073709551615UL | ULLONG,18446744073709551615ULL
#define $N_MAX $V

@for N = INT8 INT16 INT32 UINT8 UINT16
#define $N_C(value) value

@for N,S = UINT32,U | INT64,L | UINT64,UL
#define $N_C(value) value##$S

@for C = d i u x X
#define PRI$C32 "$C"
#define PRI$C64 "l$C"

@for N,F,D = DIG,6,15 | MANT_DIG,24,53 | MAX_EXP,128,1024 | MIN_EXP,(-125),(-1021) | MAX_10_EXP,38,308
  | MIN_10_EXP,(-37),(-307) | EPSILON,0x1p-23f,0x1p-52 | MIN,0x1p-126f,0x1p-1022 | TRUE_MIN,0x1p-149f,0x1p-1074
  | MAX,0x1.fffffep127f,0x1.fffffffffffffp1023
#define FLT_$N $F
#define DBL_$N $D
#define __FLT_$N__ $F
#define __DBL_$N__ $D

#define __INT_MAX__ 2147483647
#define FLT_RADIX 2
#define MAXFLOAT 0x1.fffffep127f
#define INFINITY (__builtin_inff())
#define HUGE_VALF (__builtin_inff())
#define HUGE_VAL (__builtin_inf())
#define NAN (__builtin_nanf(""))

@for N,C,V = E,E,2.71828182845904523536 | LOG2E,L2E,1.44269504088896340736 | LOG10E,LGE,0.434294481903251827651
  | LN2,LN2,0.693147180559945309417 | LN10,LNT,2.30258509299404568402 | PI,PI,3.14159265358979323846
  | PI_2,PIO2,1.57079632679489661923 | PI_4,PIO4,0.785398163397448309616 | 2_PI,2_OVER_PI,0.636619772367581343076
  | SQRT2,SQRT_TWO,1.41421356237309504880 | SQRT1_2,SQRT_HALF,0.707106781186547524401
#define M_$N $V
#define M_$Nf $Vf
#define CUDART_$C $V
#define CUDART_$C_F $Vf

#define M_1_PI 0.318309886183790671538
#define M_2_SQRTPI 1.12837916709551257390
#define CUDART_INF (__builtin_inf())
#define CUDART_NAN (__builtin_nan(""))
#define CUDART_INF_F (__builtin_inff())
#define CUDART_NAN_F (__builtin_nanf(""))
#define CUDART_ZERO_F 0.0f
#define CUDART_ONE_F 1.0f
#define CUDART_MAX_NORMAL_F 0x1.fffffep127f
#define CUDART_MIN_DENORM_F 0x1p-149f
#define CUDART_SQRT_2OPI_F 0.797884561f

@for N,H,B = INF,0x7c00,0x7f80 | NAN,0x7fff,0x7fff | MIN_DENORM,1,1 | MAX_NORMAL,0x7bff,0x7f7f | ZERO,0,0
  | NEG_ZERO,0x8000,0x8000 | ONE,0x3c00,0x3f80
#define CUDART_$N_FP16 __ushort_as_half($H)
#define CUDART_$N_BF16 __ushort_as_bfloat16($B)

// HIP's spellings.
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) kernel<<<grid, block, shared, stream>>>(__VA_ARGS__)

@for D = x y z
@for H,C = ThreadIdx,threadIdx | BlockIdx,blockIdx | BlockDim,blockDim | GridDim,gridDim
#define hip$H_$D ($C.$D)
