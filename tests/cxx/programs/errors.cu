__global__ void k(float *out) {
  int index = threadIdx.x;
  out[indx] = 1; // error: undeclared identifier 'indx'
  out[index] = 2 // error: expected ';'
}

__global__ void k(const float *in, int *out) {
  in[0] = 1; // error: const-qualified
  float *p = in; // error: cannot convert 'const float *' to 'float *'
  int &r = 1; // error: cannot bind 'int' to 'int &'
  *out = static_cast<int>(p); // error: cannot cast
  *out = *p % 2; // error: invalid operands to '%' ('float' and 'int')
  Missing m; // error: undeclared type 'Missing'
  m.use();
  int p; // error: redefinition of 'p'
}

int scale = 2;
int twice(int x) { return 2 * x; }
__constant__ float weights[4];
__global__ void other() {}
__global__ void k(int *out, int n) {
  *out = scale; // error: host variable
  *out = twice(1); // error: host function
  weights[0] = 1; // error: cannot write
  __shared__ int zero = 0; // error: cannot have an initializer
  int sized[n]; // error: must be a constant expression
  other(); // error: is a kernel
}

__device__ void f(long);
__device__ void f(unsigned);
__device__ void g(int *);
__device__ void g(char *) = delete;
struct S { __device__ explicit S(int) {} __device__ void change() {} };
enum class E { A };
__global__ void k(const S fixed) {
  f(1); // error: ambiguous
  g(1.0); // error: no matching function for call to 'g(double)'
  g((char *)0); // error: is deleted
  S s = 1; // error: cannot convert 'int' to 'S'
  fixed.change(); // error: no matching function
  fixed.chnage(); // error: no member named 'chnage'
  int i = E::A; // error: cannot convert
  [] { return i; }(); // error: not captured
}

__global__ int k() { return 1; } // error: must return 'void'

__global__ void k() {}
__global__ void k() {} // error: redefinition of 'k'

__global__ void k() { later(); } // error: undeclared identifier 'later'
__device__ void later() {}

__device__ void absent();
__global__ void k() { absent(); } // error: never defined

template <int N> __device__ void f() { static_assert(N % 32 == 0, "whole warps"); } // error: failed: whole warps
__global__ void k() { f<32>(), f<33>(); }

static_assert(sizeof(long) == 4); // error: static assertion failed

struct Loop { Loop inner; }; // error: incomplete
__global__ void k(Loop loop) {}

__device__ int f(int x) { if (x) return 1; } // warning: does not return a value
__global__ void k(int *out) { if (*out = f(1)) {} } // warning: assignment as a condition

template <class T> __global__ void k(T *out) {} // note: is a template

template <class T> __global__ void k(T *out) { out[0 = 1; } // error: expected ']'

__device__ int unused() { return missing; } // error: undeclared identifier

struct Abstract { __device__ virtual int f() = 0; };
struct Unique { __device__ Unique() {} Unique(const Unique &) = delete; };
struct Guard { int *p; __device__ ~Guard() { *p = 0; } };
struct OnHost { int *p; ~OnHost() { free(p); } };
struct Flags { unsigned low : 4; };
__global__ void k(int *out, Flags flags, OnHost passed) {
  Abstract abstract; // error: abstract class
  Unique one, other = one; // error: is deleted
  OnHost local; // error: 'OnHost::~OnHost' is a host function
  &flags.low; // error: address of a bit-field
}

struct Guard { int *p; __device__ ~Guard() { *p = 0; } };
__global__ void k(int *out) {
  goto end; // error: passes the declaration
  Guard guard{out};
end:;
}

struct S {};
__global__ void k(S s) { s + s; } // error: invalid operands
__device__ S operator+(S, S) { return {}; }
