// `<istream>`. An `istream` is also an `ostream`, so that a stream of both kinds needs no virtual base.

@in std

class istream : public ostream {
  streamsize last_count_ = 0;

  // Moves characters to `text` for as long as `belongs` holds.
  template <class Test> void gather(string &text, Test belongs) {
    for (int c; (c = peek()) != EOF && belongs(c);) text += buffer_->sbumpc();
  }
  void gather_one(string &text, const char *among) {
    size_t before = text.size();
    gather(text, [&](int c) { return text.size() == before && c && strchr(among, c); });
  }
  istream &fail_unless(bool succeeded) {
    if (!succeeded) setstate(failbit);
    return *this;
  }
  bool start_field() { return (flags_ & skipws ? skip_spaces() : *this).fail_unless(good()).good(); }

  template <class T> istream &extract_integer(T &value) {
    if (!start_field()) return *this;
    string text;
    gather_one(text, "+-");
    if (radix() == 16) gather_one(text, "0"), gather_one(text, "xX");
    gather(text, [&](int c) { return __digit_value(c) < radix(); });
    char *after;
    __integer_text parsed(text.c_str(), &after, radix());
    bool is_below_zero = parsed.is_negative && is_signed<T>::value;
    bool fits = !parsed.overflows && parsed.magnitude <= (unsigned long)numeric_limits<T>::max() + is_below_zero;
    if (fits) value = parsed.is_negative ? -parsed.magnitude : parsed.magnitude;
    else value = is_below_zero ? numeric_limits<T>::min() : numeric_limits<T>::max();
    return fail_unless(fits && after != text.c_str());
  }
  template <class T> istream &extract_real(T &value, T (*parse)(const char *, char **)) {
    if (!start_field()) return *this;
    string text;
    gather_one(text, "+-"), gather(text, isdigit), gather_one(text, "."), gather(text, isdigit);
    if (text.find_first_of("0123456789") != string::npos) gather_one(text, "eE");
    if (!text.empty() && tolower(text.back()) == 'e') gather_one(text, "+-"), gather(text, isdigit);
    char *after;
    value = parse(text.c_str(), &after);
    if (text.empty() || *after) return value = 0, fail_unless(false);
    if (isinf(value)) return value = copysign(numeric_limits<T>::max(), value), fail_unless(false);
    return *this;
  }

 public:
  explicit istream(streambuf *buffer) : ostream(buffer) {}

  streamsize gcount() const { return last_count_; }
  int peek() {
    if (!good()) return EOF;
    int c = buffer_->sgetc();
    if (c == EOF) setstate(eofbit);
    return c;
  }
  int get() {
    last_count_ = peek() != EOF;
    return fail_unless(last_count_) ? buffer_->sbumpc() : EOF;
  }
  istream &get(char &to) {
    int c = get();
    if (c != EOF) to = c;
    return *this;
  }
  istream &unget() { return clear(state_ & ~eofbit), fail_unless(good() && buffer_->sungetc() != EOF); }
  istream &putback(char) { return unget(); }
  istream &read(char *to, streamsize length) {
    last_count_ = good() ? buffer_->sgetn(to, length) : 0;
    if (last_count_ < length) setstate(good() ? eofbit | failbit : failbit);
    return *this;
  }
  istream &ignore(streamsize most = 1, int last = EOF) {
    fail_unless(good());
    for (last_count_ = 0; last_count_ < most && peek() != EOF;)
      if (last_count_++, buffer_->sbumpc() == last) break;
    return *this;
  }
  istream &skip_spaces() {
    while (isspace(peek())) buffer_->sbumpc();
    return *this;
  }
  // Stores no more than `most` characters.
  istream &read_line(string &line, char last, size_t most = string::npos) {
    if (!good()) return fail_unless(false);
    line.clear();
    gather(line, [&](int c) { return (char)c != last && line.size() < most; });
    bool is_ended = peek() == (unsigned char)last;
    if (is_ended) buffer_->sbumpc();
    last_count_ = line.size() + is_ended;
    return fail_unless(is_ended || (eof() && !line.empty()));
  }
  istream &getline(char *to, streamsize room, char last = '\n') {
    string line;
    read_line(line, last, room - 1);
    return memmove(to, line.c_str(), line.size() + 1), *this;
  }
  streampos tellg() { return fail_unless(good()) ? buffer_->seekoff(0, cur, true) : -1; }
  istream &seekg(streamoff offset, seekdir whence = beg) {
    return clear(state_ & ~eofbit), fail_unless(good() && buffer_->seekoff(offset, whence, true) >= 0);
  }

  istream &operator>>(string &word) {
    if (!start_field()) return *this;
    size_t most = width_ > 0 ? width(0) : string::npos;
    word.clear();
    gather(word, [&](int c) { return !isspace(c) && word.size() < most; });
    return fail_unless(!word.empty());
  }
  istream &operator>>(char *to) {
    string word;
    if (width_ > 1) width_--;
    if (*this >> word) memmove(to, word.c_str(), word.size() + 1);
    return *this;
  }
  istream &operator>>(char &c) { return start_field() ? get(c) : *this; }
  istream &operator>>(unsigned char &c) { return *this >> (char &)c; }
  istream &operator>>(bool &value) {
    if (!(flags_ & boolalpha)) return extract_integer(value);
    string word;
    if (start_field()) gather(word, isalpha), value = word == "true";
    return fail_unless(word == "true" || word == "false");
  }
  istream &operator>>(short &value) { return extract_integer(value); }
  istream &operator>>(int &value) { return extract_integer(value); }
  istream &operator>>(long &value) { return extract_integer(value); }
  istream &operator>>(long long &value) { return extract_integer(value); }
  istream &operator>>(unsigned short &value) { return extract_integer(value); }
  istream &operator>>(unsigned &value) { return extract_integer(value); }
  istream &operator>>(unsigned long &value) { return extract_integer(value); }
  istream &operator>>(unsigned long long &value) { return extract_integer(value); }
  istream &operator>>(float &value) { return extract_real(value, strtof); }
  istream &operator>>(double &value) { return extract_real(value, strtod); }
  istream &operator>>(long double &value) { return *this >> (double &)value; }
  istream &operator>>(istream &(*manipulator)(istream &)) { return manipulator(*this); }
  istream &operator>>(ios_base &(*manipulator)(ios_base &)) { return manipulator(*this), *this; }
  istream &operator>>(__setting setting) { return *this << setting, *this; }
};
typedef istream iostream;

istream &ws(istream &stream) { return stream.skip_spaces(); }
istream &getline(istream &stream, string &line, char last = '\n') { return stream.read_line(line, last); }

@for N,E = istream_iterator,*stream_ >> value_ | istreambuf_iterator,stream_->rdbuf()->sgetn(&value_\, 1)
template <class T> class $N : public iterator<input_iterator_tag, const T> {
  // Null at the end.
  istream *stream_ = nullptr;
  T value_;

 public:
  $N() : value_() {}
  $N(istream &stream) : stream_(&stream), value_() { ++*this; }
  const T &operator*() const { return value_; }
  $N &operator++() {
    if (!($E)) stream_ = nullptr;
    return *this;
  }
  $N operator++(int) {
    $N old = *this;
    return ++*this, old;
  }
  bool operator==(const $N &other) const { return stream_ == other.stream_; }
  bool operator!=(const $N &other) const { return stream_ != other.stream_; }
};
