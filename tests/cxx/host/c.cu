// What C programs use. It prints "done".
#include <stdarg.h>
#include "check.h"

int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
int add(int a, int b) { return a + b; }
int subtract(int a, int b) { return a - b; }
int (*const operations[])(int, int) = {add, subtract};
int ascending(const int *a, const int *b) { return *a - *b; }
double total(const char *kinds, ...) {
  va_list arguments;
  va_start(arguments, kinds);
  double sum = 0;
  for (; *kinds; kinds++)
    sum += *kinds == 'i' ? va_arg(arguments, int) : *kinds == 'd' ? va_arg(arguments, double) : *va_arg(arguments, long *);
  va_end(arguments);
  return sum;
}
int next() { static int count = 10; return count++; }
int digits(int a, int b, int c) { return a % 10 * 100 + b % 10 * 10 + c % 10; }
struct Three { int a, b, c; Three(int a, int b, int c) : a(a), b(b), c(c) {} };
int length(char *text) { return strlen(text); }

int table[4] = {1, 2, 3, 4}, *third = &table[2];
const char *names[] = {"zero", "one"};
extern int later;

int main(int argc, char **argv) {
  CHECK(argc == 1 && argv[1] == NULL && fibonacci(10) == 55);
  CHECK(operations[argc](5, 3) == 2 && (*operations[0])(5, 3) == 8);
  int *numbers = (int *)malloc(3 * sizeof *numbers);
  numbers[0] = 3, numbers[1] = 1, numbers[2] = 2;
  qsort(numbers, 3, sizeof(int), (int (*)(const void *, const void *))ascending);
  CHECK(numbers[0] == 1 && numbers[2] == 3);
  free(numbers);
  long big = 1L << 40;
  CHECK(total("iidp", (char)-1, true, 0.5f, &big) == big + 0.5);
  CHECK(*third == 3 && names[1][1] == 'n' && later == 7 && length("four") == 4);

  // g++ evaluates arguments from the right, and the items of a list from the left.
  CHECK(digits(next(), next(), next()) == 210);
  Three called(next(), next(), next()), listed{next(), next(), next()};
  CHECK(called.a == 15 && listed.a == 16);

  int rows = argc + 1, columns = argc + 2;
  float grid[rows][columns], row[columns] = {1};
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < columns; x++) grid[y][x] = 10 * y + x;
  CHECK(sizeof grid == 24 && sizeof grid[0] == 12 && ((float *)grid)[4] == 11 && row[0] == 1 && row[2] == 0);
  for (float &each : row) each = 2;
  { Noisy some[rows]; }
  CHECK(row[2] == 2 && noted("nnNN"));

  float a = 1 + 0x1p-12f;
  long double wide = 1.5L;
  CHECK(a * (a * argc) - 1 == 0x1p-11f && wide * 2 == 3);
  printf("done\n");
}
int later = 7;
