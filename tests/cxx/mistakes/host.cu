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

#include <cstdio>
int main(int count, char **words) {
  float share = 0.5f; double real; char word[8];
  printf("%d", share); // warning: '%d' takes an integer, but this has the type 'float'
  fprintf(stderr, "%5.1f", count); // warning: '%5.1f' takes a floating-point number
  printf("%d%% %s", count, count); // warning: '%s' takes a string
  printf("%*d", count); // warning: the format has '%*d', but no argument is left
  scanf("%f", &real); // warning: '%f' takes a pointer to a 'float'
  scanf("%d", count); // warning: '%d' takes a pointer
  printf("%-*.*f %c %s %p %d %zu%%", 8, 2, share, 'a', words[0], words, sizeof share, sizeof share);
  sscanf(words[0], "%d %*d %lf %f %7s %[a-z] %d", &count, &real, &share, word, word, &count);
}

__global__ void k(float x) { printf("%d", x); } // warning: '%d' takes an integer
int main() { k<<<1, 1>>>(1); }
