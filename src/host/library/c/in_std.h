// C's names that `<cstdio>` and its kin also put in `std`.

@in std
@for N = isdigit islower isupper isalpha isalnum isxdigit isblank isspace isprint isgraph iscntrl ispunct
  tolower toupper
  memmove memcmp memchr strlen strcpy strncpy strcat strncat strcmp strncmp strchr strrchr strstr strspn strcspn strpbrk
  strtok strerror calloc realloc aligned_alloc atexit exit _Exit abort getenv system strtol strtoll strtoul strtoull
  strtod strtold strtof atoi atol atoll atof div_t ldiv_t lldiv_t div ldiv lldiv qsort bsearch rand srand FILE fopen
  freopen fclose remove feof ferror clearerr fflush setvbuf setbuf ftell fseek rewind fwrite fputc fputs putc putchar
  puts vfprintf vprintf vsnprintf vsprintf printf fprintf sprintf snprintf perror fread fgetc getc getchar ungetc fgets
  scanf fscanf sscanf vscanf vfscanf vsscanf time_t clock_t timespec tm time difftime timespec_get gmtime localtime
  strftime asctime ctime setlocale fpclassify va_list int_fast8_t int_fast16_t int_fast32_t int_fast64_t uint_fast8_t
  uint_fast16_t uint_fast32_t uint_fast64_t int_least32_t int_least64_t uint_least32_t uint_least64_t
using ::$N;
