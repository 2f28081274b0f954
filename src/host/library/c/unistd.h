// What programs use of `unistd.h`, `fcntl.h`, `getopt.h` and `locale.h`.

@for N,V = STDIN_FILENO,0 | STDOUT_FILENO,1 | STDERR_FILENO,2 | F_OK,0 | R_OK,4 | W_OK,2 | LC_NUMERIC,1 | LC_ALL,6
  | no_argument,0 | required_argument,1 | optional_argument,2
#define $N $V

typedef long off_t;
typedef int pid_t;

int open(const char *path, int flags, int = 0) { return __set_errno_from(__clscope_open(path, flags)); }
int close(int descriptor) { return __set_errno_from(__clscope_close(descriptor)); }
ssize_t read(int descriptor, void *to, size_t count) { return __set_errno_from(__clscope_read(descriptor, to, count)); }
ssize_t write(int descriptor, const void *from, size_t count) {
  return __set_errno_from(__clscope_write(descriptor, from, count));
}
off_t lseek(int descriptor, off_t offset, int whence) {
  return __set_errno_from(__clscope_seek(descriptor, offset, whence));
}
int unlink(const char *path) { return __set_errno_from(__clscope_remove(path)); }
int access(const char *path, int) {
  int descriptor = open(path, O_RDONLY);
  return descriptor < 0 ? -1 : close(descriptor);
}
int isatty(int) { return 0; }
pid_t getpid() { return 1; }
int gethostname(char *name, size_t room) { return strncpy(name, "localhost", room), 0; }
[[noreturn]] void _exit(int status) { __clscope_exit(status); }
unsigned sleep(unsigned seconds) { return __clscope_sleep(seconds * 1000000000L), 0; }
int usleep(unsigned microseconds) { return __clscope_sleep(microseconds * 1000L), 0; }
char *setlocale(int, const char *name) { return !name || !*name || !strcmp(name, "C") ? (char *)"C" : nullptr; }

char *optarg = nullptr;
int optind = 1;
int opterr = 1;
int optopt = '?';
struct option {
  const char *name;
  int has_arg, *flag, val;
};

// As GNU's `getopt` does, it takes options from anywhere in the line, and moves the other arguments to its end.
struct __option_reader {
  int argc;
  char **argv;
  const char *letters;

  int complain(const char *format, const char *name, int result) {
    if (opterr && *letters != ':') fprintf(stderr, format, argv[0], name);
    return *letters == ':' ? result : '?';
  }

  int short_option(int &at, char *&rest) {
    char letter[2] = {*rest++, 0};
    const char *found = *letter == ':' ? nullptr : strchr(letters, *letter);
    if (found && found[1] == ':' && *rest) optarg = rest;
    if (optarg || !*rest) rest = nullptr, at++;
    if (!found) return optopt = *letter, complain("%s: invalid option -- '%s'\n", letter, '?');
    if (found[1] != ':' || found[2] == ':' || optarg) return *letter;
    if (at == argc) return optopt = *letter, complain("%s: option requires an argument -- '%s'\n", letter, ':');
    return optarg = argv[at++], *letter;
  }

  int long_option(int &at, const option *options, int *which) {
    char *name = argv[at++] + 2;
    size_t length = strcspn(name, "=");
    const option *found = nullptr;
    int matches = 0;
    for (const option *each = options; each->name && !(found && !found->name[length]); each++)
      if (strncmp(each->name, name, length) == 0) found = each, matches = each->name[length] ? matches + 1 : 1;
    if (matches != 1) return complain("%s: unrecognized option '--%s'\n", name, '?');
    if (name[length] && found->has_arg == no_argument)
      return complain("%s: option '--%s' doesn't allow an argument\n", found->name, '?');
    if (name[length]) optarg = name + length + 1;
    if (!optarg && found->has_arg == required_argument) {
      if (at == argc) return complain("%s: option '--%s' requires an argument\n", found->name, ':');
      optarg = argv[at++];
    }
    if (which) *which = found - options;
    return found->flag ? *found->flag = found->val, 0 : found->val;
  }

  int next_option(const option *options, int *which) {
    // The letters that are left of an argument such as `-abc`.
    static char *rest;
    optarg = nullptr;
    if (optind == 0) optind = 1, rest = nullptr;
    int first = optind, result = -1;
    while (first < argc && (argv[first][0] != '-' || !argv[first][1])) first++;
    if (first >= argc) return -1;
    int at = first;
    if (strcmp(argv[at], "--") == 0) at++;
    else if (options && !rest && argv[at][1] == '-') result = long_option(at, options, which);
    else result = short_option(at, rest = rest ? rest : argv[at] + 1);
    for (; first < at; first++, optind++) {
      char *used = argv[first];
      memmove(argv + optind + 1, argv + optind, (first - optind) * sizeof *argv);
      argv[optind] = used;
    }
    return result;
  }
};
int getopt_long(int argc, char *const *argv, const char *letters, const option *options, int *which) {
  return __option_reader{argc, (char **)argv, letters}.next_option(options, which);
}
int getopt(int argc, char *const *argv, const char *letters) {
  return getopt_long(argc, argv, letters, nullptr, nullptr);
}
