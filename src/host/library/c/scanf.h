// `scanf` and its kin.

struct __scanner {
  // The input is the file, if there is one, and otherwise the text.
  FILE *file;
  const char *text;
  long taken = 0;
  // How many more characters the current field may have.
  long width = LONG_MAX;
  char number[512];
  int number_length = 0;

  __scanner(FILE *file, const char *text) : file(file), text(text) {}

  int peek() {
    return width == 0 ? EOF : file ? ungetc(fgetc(file), file) : text[taken] ? (unsigned char)text[taken] : EOF;
  }
  int take() {
    int c = peek();
    if (file) fgetc(file);
    return taken++, width--, c;
  }
  void skip_spaces() {
    while (isspace(peek())) take();
  }

  bool keep() {
    number[number_length++] = take();
    return number[number_length] = 0, true;
  }
  bool keep_any(const char *characters) { return peek() > 0 && strchr(characters, tolower(peek())) && keep(); }
  bool keep_digits(int base) {
    int before = number_length;
    while (__digit_value(peek()) < base) keep();
    return number_length > before;
  }
  void start_number() {
    if (width >= (long)sizeof number) width = sizeof number - 1;
    number_length = 0;
    keep_any("+-");
  }

  // Each of these stores nothing if `to` is null.
  bool integer(int base, bool is_signed, void *to, int bytes) {
    start_number();
    bool has_zero = keep_any("0");
    if (has_zero && (base == 0 || base == 16) && keep_any("x")) base = 16;
    if (base == 0) base = has_zero ? 8 : 10;
    if (!keep_digits(base) && !has_zero) return false;
    unsigned long value = is_signed ? strtol(number, nullptr, base) : strtoul(number, nullptr, base);
    if (to) memmove(to, &value, bytes);
    return true;
  }
  bool real(void *to, bool is_double) {
    start_number();
    if (keep_any("in")) {
      while (keep_any("infaty")) {}
    } else {
      int base = keep_any("0") && keep_any("x") ? 16 : 10;
      keep_digits(base);
      if (keep_any(".")) keep_digits(base);
      if (keep_any(base == 16 ? "p" : "e")) keep_any("+-"), keep_digits(10);
    }
    char *after = number;
    double value = number_length ? strtod(number, &after) : 0;
    if (after == number) return false;
    if (to && is_double) *(double *)to = value;
    if (to && !is_double) *(float *)to = strtof(number, nullptr);
    return true;
  }
  template <class Test> bool characters(char *to, bool ends_in_zero, Test belongs) {
    long length = 0;
    for (; peek() != EOF && belongs(peek()); length++) {
      int c = take();
      if (to) to[length] = c;
    }
    if (to && length && ends_in_zero) to[length] = 0;
    return length > 0;
  }
  // `format` is at the `[`, and is left at the `]`.
  bool characters_among(char *to, const char *&format) {
    bool is_negated = format[1] == '^';
    const char *first = format + 1 + is_negated, *last = *first ? strchr(first + 1, ']') : nullptr;
    if (!last) return false;
    format = last;
    return characters(to, true, [=](int c) {
      for (const char *at = first; at < last; at++) {
        bool is_range = at[0] == '-' && at != first && at + 1 != last;
        if (is_range ? c >= at[-1] && c <= at[1] : (char)c == *at) return !is_negated;
      }
      return is_negated;
    });
  }

  bool field(const char *&format, void *to, int bytes) {
    switch (*format) {
      case 'd': return integer(10, true, to, bytes);
      case 'i': return integer(0, true, to, bytes);
      case 'u': return integer(10, false, to, bytes);
      case 'o': return integer(8, false, to, bytes);
      case 'x': case 'X': return integer(16, false, to, bytes);
      case 'p': return integer(16, false, to, sizeof(void *));
      case 'c': return characters((char *)to, false, [](int) { return true; });
      case 's': return characters((char *)to, true, [](int c) { return !isspace(c); });
      case '[': return characters_among((char *)to, format);
      case 'n': return !to || memmove(to, &taken, bytes);
      default: return *format && strchr("aefg", tolower(*format)) && real(to, bytes == 8);
    }
  }

  int scan(const char *format, va_list arguments) {
    int stored = 0;
    for (; *format; format++) {
      width = LONG_MAX;
      if (isspace(*format)) {
        skip_spaces();
        continue;
      }
      if (*format != '%' || *++format == '%') {
        if (*format == '%') skip_spaces();
        if (peek() != (unsigned char)*format) return peek() == EOF && !stored ? EOF : stored;
        take();
        continue;
      }
      void *to = *format == '*' ? (format++, nullptr) : va_arg(arguments, void *);
      long most = isdigit(*format) ? strtol(format, (char **)&format, 10) : 0;
      int bytes = 4;
      for (; *format && strchr("hlzjtL", *format); format++) bytes = *format == 'h' ? bytes / 2 : 8;
      if (!strchr("c[n", *format)) skip_spaces();
      if (*format != 'n' && peek() == EOF) return stored ? stored : EOF;
      width = most ? most : *format == 'c' ? 1 : LONG_MAX;
      if (!field(format, to, bytes)) break;
      stored += to && *format != 'n';
    }
    return stored;
  }
};

@for F,P,A = scanf,,stdin\, nullptr | fscanf,FILE *file\, ,file\, nullptr | sscanf,const char *text\, ,nullptr\, text
int v$F($P const char *format, va_list arguments) { return __scanner($A).scan(format, arguments); }
int $F($P const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  return __scanner($A).scan(format, arguments);
}
