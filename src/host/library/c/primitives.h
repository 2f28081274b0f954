// What the rest of the library is built on. The machine has the first group, and `libc` the others.

// `kind` is 0 for `malloc`, 1 for `new` and 2 for `new[]`. The result is null if there is no room.
void *__clscope_allocate(size_t bytes, int kind);
void __clscope_release(void *block, int kind);
size_t __clscope_block_size(const void *block);
// The bytes last until the calling function returns.
void *__clscope_grow_stack(size_t bytes);
// The two ranges may overlap.
void __clscope_copy(void *to, const void *from, size_t count);
void __clscope_fill(void *to, int byte, size_t count);
[[noreturn]] void __clscope_exit(int status);
[[noreturn]] void __clscope_abort();
// In nanoseconds: from 1970 to the start of the program, and from then to now.
long __clscope_start_time();
long __clscope_nanoseconds();
void __clscope_sleep(long nanoseconds);

// These are Linux's calls. Each gives a negated `errno` if it fails.
long __clscope_open(const char *path, int flags);
long __clscope_close(int descriptor);
long __clscope_remove(const char *path);
long __clscope_seek(int descriptor, long offset, int whence);
long __clscope_read(int descriptor, void *to, size_t count);
long __clscope_write(int descriptor, const void *from, size_t count);
long __clscope_print(int descriptor, const char *format, va_list arguments);

long __clscope_format(char *to, size_t room, const char *format, va_list arguments);
size_t __clscope_length(const char *text);
long __clscope_compare(const void *a, const void *b, size_t count);
// `length` is set to that of the number at the start of `text`, or to 0.
double __clscope_parse_double(const char *text, size_t *length);
float __clscope_parse_float(const char *text, size_t *length);
int __clscope_rand();
void __clscope_srand(unsigned seed);
