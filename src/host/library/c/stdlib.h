// `stdlib.h`: memory, the end of a program, numbers in text, sorting and random numbers.

void *calloc(size_t count, size_t each) {
  void *block = each && count > SIZE_MAX / each ? nullptr : __clscope_allocate(count * each, 0);
  if (block) __clscope_fill(block, 0, count * each);
  return block;
}
void *realloc(void *old, size_t bytes) {
  void *block = old && !bytes ? nullptr : __clscope_allocate(bytes, 0);
  if (old && block) __clscope_copy(block, old, bytes < __clscope_block_size(old) ? bytes : __clscope_block_size(old));
  if (block || !bytes) __clscope_release(old, 0);
  return block;
}

#define alloca(bytes) __clscope_grow_stack(bytes)

// Every block is aligned to anything.
void *aligned_alloc(size_t, size_t bytes) { return __clscope_allocate(bytes, 0); }
void *memalign(size_t, size_t bytes) { return __clscope_allocate(bytes, 0); }
int posix_memalign(void **block, size_t, size_t bytes) { return (*block = __clscope_allocate(bytes, 0)) ? 0 : ENOMEM; }

int atexit(void (*handler)()) {
  __clscope_at_exit([](void *handler) { ((void (*)())handler)(); }, (void *)handler);
  return 0;
}
[[noreturn]] void exit(int status) { __clscope_run_exit_handlers(), __clscope_exit(status); }
[[noreturn]] void _Exit(int status) { __clscope_exit(status); }
[[noreturn]] void abort() { __clscope_abort(); }

// A program has no environment and no shell. 127 is what a shell gives for a command that it cannot find.
char *getenv(const char *) { return nullptr; }
int setenv(const char *, const char *, int) { return errno = ENOMEM, -1; }
int system(const char *command) { return command ? 127 << 8 : 0; }

struct __integer_text {
  unsigned long magnitude = 0;
  bool is_negative = false, overflows = false;

  __integer_text(const char *text, char **after, int base) {
    if (after) *after = (char *)text;
    while (isspace(*text)) text++;
    if (*text == '+' || *text == '-') is_negative = *text++ == '-';
    if ((base == 0 || base == 16) && text[0] == '0' && tolower(text[1]) == 'x' && isxdigit(text[2]))
      base = 16, text += 2;
    if (base == 0) base = *text == '0' ? 8 : 10;
    for (int digit; (digit = __digit_value(*text)) < base; text++) {
      overflows |= magnitude > (ULONG_MAX - digit) / base;
      magnitude = magnitude * base + digit;
      if (after) *after = (char *)text + 1;
    }
  }
};

@for L,T = l,long | ll,long long
unsigned $T strtou$L(const char *text, char **after, int base) {
  __integer_text number(text, after, base);
  if (number.overflows) return errno = ERANGE, ULONG_MAX;
  return number.is_negative ? -number.magnitude : number.magnitude;
}
$T strto$L(const char *text, char **after, int base) {
  __integer_text number(text, after, base);
  unsigned long greatest = (unsigned long)LONG_MAX + number.is_negative;
  if (number.overflows || number.magnitude > greatest) errno = ERANGE, number.magnitude = greatest;
  return number.is_negative ? -number.magnitude : number.magnitude;
}
$T ato$L(const char *text) { return strto$L(text, nullptr, 10); }

@for F,T = strtod,double | strtold,double | strtof,float
$T $F(const char *text, char **after) {
  const char *start = text;
  while (isspace(*start)) start++;
  size_t length;
  $T value = __clscope_parse_$T(start, &length);
  if (after) *after = (char *)(length ? start + length : text);
  if (isinf(value) && !memchr(start, 'n', length) && !memchr(start, 'N', length)) errno = ERANGE;
  return value;
}

int atoi(const char *text) { return atol(text); }
double atof(const char *text) { return strtod(text, nullptr); }

@for L,T = ,int | l,long | ll,long long
struct $Ldiv_t { $T quot, rem; };
$Ldiv_t $Ldiv($T a, $T b) { return {a / b, a % b}; }

// A merge sort, like glibc's, so equal elements keep their order.
void __merge_bytes(char *first, size_t count, size_t each, int (*order)(const void *, const void *), char *spare) {
  if (count < 2) return;
  char *middle = first + count / 2 * each, *left = first, *right = middle, *to = spare;
  __merge_bytes(first, count / 2, each, order, spare);
  __merge_bytes(middle, count - count / 2, each, order, spare);
  for (; left != middle; to += each) {
    char *&from = right == first + count * each || order(left, right) <= 0 ? left : right;
    __clscope_copy(to, from, each);
    from += each;
  }
  __clscope_copy(first, spare, to - spare);
}
void qsort(void *first, size_t count, size_t each, int (*order)(const void *, const void *)) {
  char *spare = (char *)__clscope_allocate(count * each, 0);
  __merge_bytes((char *)first, count, each, order, spare);
  __clscope_release(spare, 0);
}
void *bsearch(const void *key, const void *first, size_t count, size_t each, int (*order)(const void *, const void *)) {
  for (size_t low = 0, high = count; low < high;) {
    size_t middle = (low + high) / 2;
    int side = order(key, (const char *)first + middle * each);
    if (side == 0) return (char *)first + middle * each;
    if (side < 0) high = middle;
    else low = middle + 1;
  }
  return nullptr;
}

int rand() { return __clscope_rand(); }
long random() { return __clscope_rand(); }
void srand(unsigned seed) { __clscope_srand(seed); }
void srandom(unsigned seed) { __clscope_srand(seed); }
int rand_r(unsigned *state) {
  int result = 0;
  for (int part = 0; part < 3; part++) {
    *state = *state * 1103515245 + 12345;
    result = result << 10 | (*state >> 16) % (part == 0 ? 2048 : 1024);
  }
  return result;
}

// POSIX gives this generator's constants.
unsigned long __state48 = 0;
unsigned long __next48() { return __state48 = (__state48 * 0x5deece66d + 11) % (1ul << 48); }
void srand48(long seed) { __state48 = (unsigned long)(unsigned)seed << 16 | 0x330e; }
double drand48() { return __next48() * 0x1p-48; }
long lrand48() { return __next48() >> 17; }
long mrand48() { return (int)(__next48() >> 16); }
