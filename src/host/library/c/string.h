// `string.h` and `strings.h`. `overrides.h` has `memcpy` and `memset`.

void *memmove(void *to, const void *from, size_t count) { return __clscope_copy(to, from, count), to; }
void bzero(void *to, size_t count) { __clscope_fill(to, 0, count); }
int memcmp(const void *a, const void *b, size_t count) { return __clscope_compare(a, b, count); }
void *memchr(const void *bytes, int wanted, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (((const char *)bytes)[i] == (char)wanted) return (char *)bytes + i;
  return nullptr;
}

size_t strlen(const char *text) { return __clscope_length(text); }
size_t strnlen(const char *text, size_t most) {
  size_t length = 0;
  while (length < most && text[length]) length++;
  return length;
}

char *strcpy(char *to, const char *from) { return (char *)memmove(to, from, strlen(from) + 1); }
char *strncpy(char *to, const char *from, size_t count) {
  size_t length = strnlen(from, count);
  bzero(to + length, count - length);
  return (char *)memmove(to, from, length);
}
char *strcat(char *to, const char *from) { return strcpy(to + strlen(to), from), to; }
char *strncat(char *to, const char *from, size_t most) {
  size_t start = strlen(to), length = strnlen(from, most);
  memmove(to + start, from, length);
  to[start + length] = 0;
  return to;
}
char *strndup(const char *text, size_t most) {
  char *duplicate = (char *)__clscope_allocate(strnlen(text, most) + 1, 0);
  *duplicate = 0;
  return strncat(duplicate, text, most);
}
char *strdup(const char *text) { return strndup(text, SIZE_MAX); }

@for N,F = ,(int) | case,tolower
int strn$Ncmp(const char *a, const char *b, size_t most) {
  for (size_t i = 0; i < most; i++) {
    int difference = $F((unsigned char)a[i]) - $F((unsigned char)b[i]);
    if (difference || !a[i]) return difference;
  }
  return 0;
}
int str$Ncmp(const char *a, const char *b) { return strn$Ncmp(a, b, SIZE_MAX); }

char *strchr(const char *text, int wanted) {
  for (; *text != (char)wanted; text++)
    if (!*text) return nullptr;
  return (char *)text;
}
char *strrchr(const char *text, int wanted) {
  for (size_t i = strlen(text) + 1; i-- > 0;)
    if (text[i] == (char)wanted) return (char *)text + i;
  return nullptr;
}
char *strstr(const char *text, const char *wanted) {
  for (size_t length = strlen(wanted); strncmp(text, wanted, length) != 0; text++)
    if (!*text) return nullptr;
  return (char *)text;
}

@for F,T = strspn,!= | strcspn,==
size_t $F(const char *text, const char *characters) {
  size_t length = 0;
  while (text[length] && strchr(characters, text[length]) $T nullptr) length++;
  return length;
}

char *strpbrk(const char *text, const char *characters) {
  text += strcspn(text, characters);
  return *text ? (char *)text : nullptr;
}
char *strtok_r(char *text, const char *separators, char **rest) {
  char *token = text ? text : *rest;
  token += strspn(token, separators);
  *rest = token + strcspn(token, separators);
  if (**rest) *(*rest)++ = 0;
  return *token ? token : nullptr;
}
char *strtok(char *text, const char *separators) {
  static char *rest;
  return strtok_r(text, separators, &rest);
}
