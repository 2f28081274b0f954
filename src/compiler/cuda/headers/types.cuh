// The integer and vector types, the built-in variables, and the handles of the runtime.

@for T,N = unsigned long,size_t | long,ptrdiff_t | long,ssize_t | long,intptr_t | unsigned long,uintptr_t
  | long,intmax_t | unsigned long,uintmax_t | long,clock_t | unsigned,uint | unsigned short,ushort | unsigned long,ulong
  | unsigned char,u_char | float,float_t | double,double_t
typedef $T $N;

@for T,B = char,8 | short,16 | int,32 | long,64
typedef signed $T int$B_t;
typedef unsigned $T uint$B_t;
typedef signed $T int_least$B_t;
typedef unsigned $T uint_least$B_t;

// `A` and `B` are the alignments of two and of four components.
@for N,T,A,B = char,signed char,2,4 | uchar,unsigned char,2,4 | short,short,4,8 | ushort,unsigned short,4,8
  | int,int,8,16 | uint,unsigned,8,16 | long,long,16,16 | ulong,unsigned long,16,16 | longlong,long long,16,16
  | ulonglong,unsigned long long,16,16 | float,float,8,16 | double,double,16,16
struct $N1 { typedef $T __lane; $T x; };
struct __align__($A) $N2 { typedef $T __lane; $T x, y; };
struct $N3 { typedef $T __lane; $T x, y, z; };
struct __align__($B) $N4 { typedef $T __lane; $T x, y, z, w; };
constexpr $N1 make_$N1($T x) { return {x}; }
constexpr $N2 make_$N2($T x, $T y) { return {x, y}; }
constexpr $N3 make_$N3($T x, $T y, $T z) { return {x, y, z}; }
constexpr $N4 make_$N4($T x, $T y, $T z, $T w) { return {x, y, z, w}; }

@for N,T = long,long | ulong,unsigned long | longlong,long long | ulonglong,unsigned long long | double,double
@for A = 16 32
struct __align__($A) $N4_$Aa { $T x, y, z, w; };
constexpr $N4_$Aa make_$N4_$Aa($T x, $T y, $T z, $T w) { return {x, y, z, w}; }

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

@for N,Q = threadIdx,local_id | blockIdx,group_id | blockDim,local_size | gridDim,num_groups
__attribute__((computed)) const uint3 $N =
  {(unsigned)__ocl_get_$Q(0), (unsigned)__ocl_get_$Q(1), (unsigned)__ocl_get_$Q(2)};

const int warpSize = __clscope_warp_size;

@for P = cuda hip
typedef unsigned long long $PTextureObject_t;
typedef unsigned long long $PSurfaceObject_t;

@for N = CUtexObject CUsurfObject CUdeviceptr
typedef unsigned long long $N;

@for N,S = Stream,stream | Event,event
typedef struct CU$S_st *cuda$N_t;
typedef struct ihip$N_t *hip$N_t;

struct cudaExtent { size_t width, height, depth; };
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };

@with cudaError cudaError_t cudaSuccess
enum cudaError { cudaSuccess };
typedef cudaError cudaError_t;

@with hipError_t hipSuccess
enum hipError_t { hipSuccess };
