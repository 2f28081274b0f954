struct Virtual { __device__ virtual int f() { return 1; } }; // error: virtual function is not supported
struct Guard { int *p; __device__ ~Guard() { *p = 0; } }; // error: destructor that does something is not supported
struct Flags { unsigned low : 4; }; // error: bit-field is not supported
__device__ int twice(int x) { return 2 * x; }
__global__ void other() {}
__global__ void k(int *out, int (*chosen)(int)) {
  Virtual v;
  Guard guard{out};
  Flags flags;
  int *p = new int[4]; // error: 'new' is not supported
  *out = chosen(1); // error: pointer that comes from the host
  other<<<1, 1>>>(); // error: launching a kernel is not supported
  long double wide; // error: 'long double' is not supported
}

struct Padded { int a; char b; __device__ Padded() {} };
struct Derived : Padded { char c; }; // error: padding
__global__ void k(Derived derived) {}

struct Own { __device__ Own() {} __device__ Own(const Own &) {} };
struct Holder { Own own; };
__global__ void k() { Holder a, b = a; } // error: own way to copy
