struct Virtual { __device__ virtual int f() { return 1; } };
__global__ void k(int *out, int (*chosen)(int), Virtual *object) {
  *out = chosen(1); // error: pointer that comes from the host
  long double wide; // error: 'long double' is not supported in device code
  throw 1; // error: 'throw' is not supported in device code
  try {} catch (...) {} // error: 'try' is not supported in device code
  typeid(*object); // error: 'typeid' is not supported in device code
  __int128 huge; // error: '__int128' is not supported
}

struct Base {};
struct Diamond : virtual Base {}; // error: a virtual base is not supported
__global__ void k(Diamond diamond) {}

struct __attribute__((packed)) Tight { char c; int low : 30; }; // error: bit-field of a packed class is not supported
__global__ void k(Tight tight) {}
