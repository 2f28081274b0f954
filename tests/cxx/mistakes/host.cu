__device__ int f() { return 1; }
int main() { return f(); } // error: a device function

int f() { return 1; }
__global__ void k(int *p) { *p = f(); } // error: host
int main() { k<<<1, 1>>>(0); }

int main() { return threadIdx.x; } // error: threadIdx

__global__ void k() {}
int main() { k(); } // error: is a kernel

void f() {}
int main() { f<<<1, 1>>>(); } // error: is not a kernel

__global__ void k(int *p) {}
int main() { k<<<1, 1>>>(1.5); } // error: no matching function

int counter;
__global__ void k() { counter++; } // error: host
int main() { k<<<1, 1>>>(); }

#include <vector>
__global__ void k() { std::vector<int> v; } // error: host
int main() { k<<<1, 1>>>(); }

__global__ void k() { throw 1; } // error: 'throw' is not supported
int main() { k<<<1, 1>>>(); }

#include <algorithm>
struct Point { int x; };
int main() {
  Point points[2] = {};
  std::sort(points, points + 2); // error: '<'
}

struct Shape { virtual int area() = 0; };
int main() { Shape shape; } // error: abstract

int f();
int main() { return f(); } // error: never defined

struct A {};
struct B : virtual A {}; // error: virtual base
int main() { B b; }
