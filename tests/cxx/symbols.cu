struct Params { int n; float *data; };
typedef struct { char tag; } tagged_t;
enum Op { ADD, MUL };
template <class T, int N> struct Vec { typedef T element; T at[N]; };
template <class T> struct Box { T value; };
namespace ns { struct Inner { struct Deeper {}; }; enum class Mode : char { A = 3 }; }
__device__ int twice(int x) { return 2 * x; }

__global__ void none() {}
extern "C" __global__ void plain(int *) {}
extern "C" { __global__ void declared(int); }
__global__ void declared(int) {}
static __global__ void internal(const int n, float *__restrict__ a, const float *b, volatile float *const *c) {}
__global__ void numbers(bool, char, signed char, unsigned short, long, unsigned long long, double) {}
__global__ void classes(Params, Params *, tagged_t, Op, Vec<float, 4>, Vec<int, -1 + 3> *, float4) {}
__global__ void arrays(float a[][4], const int (*b)[2][3], int &c) {}
namespace ns { namespace more {
__global__ void nested(Inner, Inner::Deeper *, Mode, Inner *) {}
template <class T, int N> __global__ void reduce(const T *, T *, Vec<T, N>) {}
} }
template __global__ void ns::more::reduce<float, 256>(const float *, float *, Vec<float, 256>);
template <class A, class B> __global__ void pair(A *, B *, typename B::element) {}
template __global__ void pair(Box<Box<int>> *, Vec<char, 2> *, char);
template <int I, unsigned U, long L, bool B, char C, Op O, ns::Mode M, unsigned long long X> __global__ void values() {}
template __global__ void values<-4, 4, 4, true, 'a', MUL, ns::Mode::A, 4>();
template <class... T> __global__ void pack(int, T...) {}
template __global__ void pack(int, float, const char *);
template <template <class> class C, class T> __global__ void wrapped(T) {}
template __global__ void wrapped<Box>(const Box<int> *);
template <int (*F)(int)> __global__ void through(int *p) { *p = F(*p); }
template __global__ void through<twice>(int *);
template <class T> __global__ void special(T) {}
template <> __global__ void special(short) {}
