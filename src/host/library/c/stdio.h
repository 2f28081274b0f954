// `stdio.h`, less `scanf`. Nothing is buffered, so the host's and the kernels' text comes out in order.

#define EOF (-1)
#define BUFSIZ 8192
#define FILENAME_MAX 4096
#define PATH_MAX 4096

@for N,V = SEEK_SET,0 | SEEK_CUR,1 | SEEK_END,2 | _IOFBF,0 | _IOLBF,1 | _IONBF,2
  | O_RDONLY,0 | O_WRONLY,01 | O_RDWR,02 | O_CREAT,0100 | O_EXCL,0200 | O_TRUNC,01000 | O_APPEND,02000
#define $N $V

struct FILE {
  int descriptor;
  // What `ungetc` was given, or `EOF`.
  int pushed_back;
  bool is_at_end, has_error;

  long checked(long result) { return has_error |= result < 0, __set_errno_from(result); }
};
FILE __standard_files[3] = {{0, EOF, false, false}, {1, EOF, false, false}, {2, EOF, false, false}};

@for N,D = stdin,0 | stdout,1 | stderr,2
FILE *const $N = __standard_files + $D;

int __open_in_mode(const char *path, const char *mode) {
  int flags = *mode == 'w' ? O_CREAT | O_TRUNC : *mode == 'a' ? O_CREAT | O_APPEND : 0;
  flags |= strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
  return __set_errno_from(__clscope_open(path, strchr(mode, 'x') ? flags | O_EXCL : flags));
}
FILE *fopen(const char *path, const char *mode) {
  int descriptor = __open_in_mode(path, mode);
  if (descriptor < 0) return nullptr;
  FILE *file = (FILE *)__clscope_allocate(sizeof(FILE), 0);
  *file = {descriptor, EOF, false, false};
  return file;
}
FILE *freopen(const char *path, const char *mode, FILE *file) {
  __clscope_close(file->descriptor);
  *file = {__open_in_mode(path, mode), EOF, false, false};
  return file->descriptor < 0 ? nullptr : file;
}
int fclose(FILE *file) {
  __clscope_close(file->descriptor);
  if (file != stdin && file != stdout && file != stderr) __clscope_release(file, 0);
  return 0;
}
int remove(const char *path) { return __set_errno_from(__clscope_remove(path)); }
int fileno(FILE *file) { return file->descriptor; }
int feof(FILE *file) { return file->is_at_end; }
int ferror(FILE *file) { return file->has_error; }
void clearerr(FILE *file) { file->is_at_end = file->has_error = false; }
int fflush(FILE *) { return 0; }
int setvbuf(FILE *, char *, int, size_t) { return 0; }
void setbuf(FILE *, char *) {}

long ftell(FILE *file) {
  return __set_errno_from(__clscope_seek(file->descriptor, 0, SEEK_CUR)) - (file->pushed_back != EOF);
}
int fseek(FILE *file, long offset, int whence) {
  if (whence == SEEK_CUR) offset -= file->pushed_back != EOF;
  if (__set_errno_from(__clscope_seek(file->descriptor, offset, whence)) < 0) return -1;
  file->pushed_back = EOF, file->is_at_end = false;
  return 0;
}
void rewind(FILE *file) { fseek(file, 0, SEEK_SET), clearerr(file); }

size_t fwrite(const void *from, size_t each, size_t count, FILE *file) {
  if (file->pushed_back != EOF) fseek(file, 0, SEEK_CUR);
  return file->checked(__clscope_write(file->descriptor, from, each * count)) > 0 ? count : 0;
}
int fputc(int c, FILE *file) {
  unsigned char byte = c;
  return fwrite(&byte, 1, 1, file) ? byte : EOF;
}
int fputs(const char *text, FILE *file) { return !*text || fwrite(text, strlen(text), 1, file) ? 1 : EOF; }
int putc(int c, FILE *file) { return fputc(c, file); }
int putchar(int c) { return fputc(c, stdout); }
int puts(const char *text) { return fputs(text, stdout), putchar('\n') == EOF ? EOF : strlen(text) + 1; }

int vfprintf(FILE *file, const char *format, va_list arguments) {
  return file->checked(__clscope_print(file->descriptor, format, arguments));
}
int vprintf(const char *format, va_list arguments) { return vfprintf(stdout, format, arguments); }
int vsnprintf(char *to, size_t room, const char *format, va_list arguments) {
  return __clscope_format(to, room, format, arguments);
}
int vsprintf(char *to, const char *format, va_list arguments) { return vsnprintf(to, SIZE_MAX, format, arguments); }

@for F,P,A = printf,, | fprintf,FILE *file\,,file\, | sprintf,char *to\,,to\,
  | snprintf,char *to\, size_t room\, ,to\, room\,
int $F($P const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  return v$F($A format, arguments);
}

void perror(const char *prefix) {
  if (prefix && *prefix) fprintf(stderr, "%s: ", prefix);
  fprintf(stderr, "%s\n", strerror(errno));
}
[[noreturn]] void __fail_assertion(const char *condition, const char *file, int line, const char *caller) {
  fprintf(stderr, "%s:%d: %s: Assertion `%s' failed.\n", file, line, caller, condition);
  abort();
}

size_t fread(void *to, size_t each, size_t count, FILE *file) {
  size_t wanted = each * count, got = 0;
  if (wanted == 0) return 0;
  if (file->pushed_back != EOF) *(char *)to = file->pushed_back, file->pushed_back = EOF, got++;
  long more = file->checked(__clscope_read(file->descriptor, (char *)to + got, wanted - got));
  if (more >= 0 && (got += more) < wanted) file->is_at_end = true;
  return got / each;
}
int fgetc(FILE *file) {
  unsigned char byte;
  return fread(&byte, 1, 1, file) ? byte : EOF;
}
int getc(FILE *file) { return fgetc(file); }
int getchar() { return fgetc(stdin); }
int ungetc(int c, FILE *file) {
  if (c == EOF) return EOF;
  if (file->pushed_back != EOF) __clscope_seek(file->descriptor, -1, SEEK_CUR);
  file->is_at_end = false;
  return file->pushed_back = (unsigned char)c;
}
char *fgets(char *line, int room, FILE *file) {
  int length = 0, c = 0;
  while (length < room - 1 && c != '\n' && (c = fgetc(file)) != EOF) line[length++] = c;
  if (length == 0 && room != 1) return nullptr;
  line[length] = 0;
  return line;
}
ssize_t getline(char **line, size_t *room, FILE *file) {
  size_t length = 0;
  if (!*line) *room = 0;
  for (int c = 0; c != '\n' && (c = fgetc(file)) != EOF;) {
    if (length + 2 > *room) *line = (char *)realloc(*line, *room = 2 * *room + 120);
    (*line)[length++] = c;
    (*line)[length] = 0;
  }
  return length ? (ssize_t)length : -1;
}
