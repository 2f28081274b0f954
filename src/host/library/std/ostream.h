// `<ostream>`.

@in std

class ostream : public ios_base {
  // `prefix` is the length of a sign or a `0x`, which `internal` puts before the padding.
  ostream &padded(string_view text, size_t prefix = 0) {
    streamsize padding = width(0) - (streamsize)text.size();
    if (padding <= 0) return write(text.data(), text.size());
    fmtflags side = flags_ & adjustfield;
    size_t ahead = side == left ? text.size() : side == internal ? prefix : 0;
    write(text.data(), ahead).write(string(padding, fill_).data(), padding);
    return write(text.data() + ahead, text.size() - ahead);
  }
  ostream &number(const string &text) {
    return padded(text, text[0] == '-' || text[0] == '+' ? 1 : text.size() > 1 && tolower(text[1]) == 'x' ? 2 : 0);
  }
  // `bits` is what other bases show of a negative value.
  ostream &integer(bool is_signed, long value, unsigned long bits) {
    if (radix() == 10) return number(__formatted(!is_signed ? "%lu" : flags_ & showpos ? "%+ld" : "%ld", value));
    char letter = radix() == 8 ? 'o' : flags_ & uppercase ? 'X' : 'x';
    return number(__formatted(((flags_ & showbase ? "%#l" : "%l") + string(1, letter)).c_str(), bits));
  }
  string real_text(double value) const {
    fmtflags style = flags_ & floatfield;
    char format[8], letter = style == fixed ? 'f' : style == scientific ? 'e' : style ? 'a' : 'g';
    if (flags_ & uppercase && style != fixed) letter = toupper(letter);
    sprintf(format, "%%%s%s.*%c", flags_ & showpos ? "+" : "", flags_ & showpoint ? "#" : "", letter);
    return __formatted(format, style == floatfield ? -1 : (int)precision_, value);
  }

 public:
  explicit ostream(streambuf *buffer) : ios_base(buffer) {}

  ostream &write(const char *from, streamsize length) {
    if (good() && buffer_->sputn(from, length) != length) setstate(badbit);
    return *this;
  }
  ostream &put(char c) { return write(&c, 1); }
  ostream &flush() {
    if (buffer_) buffer_->sync();
    return *this;
  }
  streampos tellp() { return fail() ? -1 : buffer_->seekoff(0, cur, false); }
  ostream &seekp(streamoff offset, seekdir whence = beg) {
    if (!fail() && buffer_->seekoff(offset, whence, false) < 0) setstate(failbit);
    return *this;
  }

  ostream &operator<<(const string_view &text) { return padded(text); }
  ostream &operator<<(const char *text) { return text ? padded({text, strlen(text)}) : (setstate(badbit), *this); }
  ostream &operator<<(const unsigned char *text) { return *this << (const char *)text; }
  ostream &operator<<(char c) { return padded({&c, 1}); }
  ostream &operator<<(signed char c) { return *this << (char)c; }
  ostream &operator<<(unsigned char c) { return *this << (char)c; }
  ostream &operator<<(bool value) {
    return flags_ & boolalpha ? padded(value ? "true" : "false") : *this << (int)value;
  }
  ostream &operator<<(short value) { return integer(true, value, (unsigned short)value); }
  ostream &operator<<(int value) { return integer(true, value, (unsigned)value); }
  ostream &operator<<(long value) { return integer(true, value, value); }
  ostream &operator<<(long long value) { return integer(true, value, value); }
  ostream &operator<<(unsigned short value) { return integer(false, value, value); }
  ostream &operator<<(unsigned value) { return integer(false, value, value); }
  ostream &operator<<(unsigned long value) { return integer(false, value, value); }
  ostream &operator<<(unsigned long long value) { return integer(false, value, value); }
  ostream &operator<<(const void *address) { return number(__formatted("%#lx", address)); }
  ostream &operator<<(long double value) { return *this << (double)value; }
  ostream &operator<<(float value) { return *this << (double)value; }
  ostream &operator<<(double value) { return number(real_text(value)); }
  template <class Complex, class = decltype(declval<Complex>().__imag)> ostream &operator<<(const Complex &z) {
    return padded('(' + real_text(z.real()) + ',' + real_text(z.imag()) + ')');
  }
  ostream &operator<<(streambuf *source) {
    for (int c; (c = source->sbumpc()) != EOF;) put(c);
    return *this;
  }
  ostream &operator<<(ostream &(*manipulator)(ostream &)) { return manipulator(*this); }
  ostream &operator<<(ios_base &(*manipulator)(ios_base &)) { return manipulator(*this), *this; }
  ostream &operator<<(__setting setting) { return setting.apply_to(*this, setting.argument), *this; }
};
template <class Character> using basic_ostream = enable_if_t<__is_same(Character, char), ostream>;

ostream &flush(ostream &stream) { return stream.flush(); }
ostream &endl(ostream &stream) { return stream.put('\n').flush(); }
ostream &ends(ostream &stream) { return stream.put(0); }

template <class T> class ostream_iterator : public iterator<output_iterator_tag, T> {
  ostream *stream_;
  const char *separator_;

 public:
  ostream_iterator(ostream &stream, const char *separator = "") : stream_(&stream), separator_(separator) {}
  ostream_iterator &operator=(const T &value) { return *stream_ << value << separator_, *this; }
  ostream_iterator &operator*() { return *this; }
  ostream_iterator &operator++() { return *this; }
  ostream_iterator &operator++(int) { return *this; }
};
